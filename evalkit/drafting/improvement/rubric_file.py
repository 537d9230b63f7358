"""Write an improved rubric, without losing a file that is in its place."""

from pathlib import Path

from evalkit.drafting.draft import Draft, Entry, free_place
from evalkit.drafting.improvement.result import Change, Improvement
from evalkit.rubric.loading import load_rubric
from evalkit.support.errors import RubricError, SetupError
from evalkit.support.files import replacing
from evalkit.text.decoding import read_text


def check_place(path: Path) -> None:
    """Refuse, before anything is spent, a name that is no rubric's."""
    if path.suffix.lower() not in (".yaml", ".yml") or path.is_dir():
        raise SetupError(f"{path}: the rubric is written as YAML; name a file that ends in .yaml")
    if path.exists() and path.stat().st_size:
        try:
            load_rubric(path)
        except RubricError:
            raise SetupError(f"{path} is there already, and is no rubric; name another") from None


def write(found: Improvement, path: Path) -> None:
    """Only a better rubric takes the place of an existing one, which is then kept beside it."""
    text, old = _as_yaml(found, path.parent), path.read_bytes() if path.exists() else b""
    if old and not found.improved:
        return
    if old and old != text.encode():
        found.earlier = free_place(path.with_stem(f"{path.stem}-before"), old)
        found.earlier.write_bytes(old)
    with replacing(path) as file:
        file.write(text)
    found.path = path


def _as_yaml(found: Improvement, folder: Path) -> str:
    rubric = found.rubric
    settings = rubric.model_dump(
        mode="json", exclude_defaults=True, exclude={"dimensions", "rules"}
    )
    policy = folder / rubric.policy if rubric.policy else None
    is_beside = policy and policy.is_file() and read_text(policy) == rubric.policy_text
    settings.pop("policy_text" if is_beside else "policy", None)
    draft = Draft(settings)
    for rule in rubric.rules:
        keys = rule.model_dump(mode="json", exclude_defaults=True)
        draft.rules.append(Entry({"name": rule.name, "check": rule.check} | keys))
    for dimension in rubric.dimensions:
        keys = dimension.model_dump(exclude_defaults=True)
        if dimension.choices:  # these follow from them
            keys.pop("scale", None)
            keys.pop("weight" if dimension.is_category else "", None)
        change = found.changes.get(dimension.name)
        draft.dimensions.append(Entry(keys, _comment(change, found.judge) if change else ""))
    return draft.as_yaml()


def _comment(change: Change, judge: str) -> str:
    if not (change.kept and (gain := change.gain) and gain.before):
        return ""
    return (
        f"Revised by {judge} from reviewers' labels. On {gain.after.transcripts:,} held-out "
        f"transcripts, agreement rose from {gain.before.agreement:.0%} to "
        f"{gain.after.agreement:.0%}."
    )
