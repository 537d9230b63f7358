"""`evalkit.init`: write the files that a team starts from."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalkit.drafting.author import Author
from evalkit.drafting.documents import is_policy, policy_text
from evalkit.drafting.draft import Draft, Note, free_place
from evalkit.drafting.examples import HOW_TO_ADD, add_examples
from evalkit.drafting.policy import draft_policy
from evalkit.drafting.scorecard.reading import draft_scorecard
from evalkit.llm.client import Client
from evalkit.llm.usage import Usage
from evalkit.options import Spending
from evalkit.rubric.loading import load_rubric
from evalkit.rubric.model import Rubric
from evalkit.runs.calls import attached
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies
from evalkit.support.errors import SetupError
from evalkit.support.shipped import STARTER


@dataclass
class Started:
    """What `init` wrote, and what it asks its user to check."""

    path: Path
    """The rubric's file."""
    files: dict[Path, bool] = field(default_factory=dict)
    """Each file, and whether it was written; else it was there already."""
    left_out: list[Note] = field(default_factory=list)
    assumed: list[Note] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)

    @property
    def rubric(self) -> Rubric:
        return load_rubric(self.path)


def init(
    folder: str | Path = ".",
    *,
    from_: str | Path | None = None,
    judge: str | None = None,
    sheet: str | None = None,
    **options: Any,
) -> Started:
    """Write a rubric into `folder`: the starter set's, or one `from_` a scorecard or a policy.

    The model `judge` drafts a policy's checks, or a scorecard's example sentences. `options` say
    how to reach it, such as `api_base` or `budget`. No file is overwritten.
    """
    folder, spending = Path(folder).expanduser(), Spending.of(**options)
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"{folder} is a file; name a folder, and give a scorecard with --from")
    if from_ is None:
        if judge or sheet:
            raise SetupError("--judge and --sheet need --from, with a scorecard or a policy")
        shipped = sorted(STARTER.iterdir())
        files = {folder / f.name: _create(folder / f.name, f.read_bytes()) for f in shipped}
        return Started(folder / "rubric.yaml", files)

    source, files, usage = Path(from_).expanduser(), {}, Usage()
    model = None if judge in ("local", "none") else judge
    if is_policy(source):
        text = policy_text(source)
        if model is None:
            raise SetupError(
                f"{source}: a policy is drafted by a language model; add --judge MODEL. "
                "A scorecard needs none: give it as .xlsx or .csv"
            )
        beside = source.resolve().parent == folder.resolve() and source.suffix.lower() != ".docx"
        kept = folder / source.name if beside else free_place(folder / "policy.md", text.encode())
        with _author(model, folder, spending) as author:
            draft = draft_policy(text, source.name, kept.name, author)
        files, usage = {} if beside else {kept: _create(kept, text.encode())}, author.client.usage
    else:
        draft = draft_scorecard(source, sheet)
        if model:
            with _author(model, folder, spending) as author:
                add_examples(draft, author)
            usage = author.client.usage
        else:
            draft.hint = HOW_TO_ADD
    return _written(draft, folder, files, usage)


def _written(draft: Draft, folder: Path, files: dict[Path, bool], usage: Usage) -> Started:
    text = draft.as_yaml()
    path = free_place(folder / "rubric.yaml", text.encode())
    files = files | {path: _create(path, text.encode())}
    return Started(path, files, draft.left_out, draft.assumed, usage)


@contextmanager
def _author(model: str, folder: Path, spending: Spending) -> Iterator[Author]:
    """Its replies are kept in `folder`, so that a second try pays only for what is missing."""
    folder.mkdir(parents=True, exist_ok=True)
    with attached(replies := Replies(), folder, spending.cache):
        yield Author(model, Client(spending, cache=replies, budget=Allowance.of(spending)))


def _create(path: Path, data: bytes) -> bool:
    """False where the file is there already."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(data)
    except FileExistsError:
        return False
    return True
