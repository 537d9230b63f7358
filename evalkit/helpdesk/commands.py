"""`evalkit helpdesk serve`, `run` and `export`, in Python. `options` are each command's flags."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from evalkit.helpdesk.batch import play_and_score
from evalkit.helpdesk.exporting import export_shifts
from evalkit.helpdesk.referee import Referee
from evalkit.helpdesk.served import Shifts
from evalkit.helpdesk.service import Helpdesk
from evalkit.helpdesk.shift import deal
from evalkit.llm.usage import Usage
from evalkit.options import RunOptions
from evalkit.runs.run import Run
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies
from evalkit.support.errors import SetupError
from evalkit.text.decoding import read_text
from evalkit.words import Language

STORE = Path("reports", "helpdesk.db")


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    store: str | Path = STORE,
    judge: str | None = None,
    announce: Callable[[str], None] = print,
    **options: Any,
) -> None:
    """Serve shifts over HTTP until Ctrl-C. `announce` is given the address."""
    from evalkit.helpdesk import server  # it loads FastAPI

    model, limits = _model(judge), RunOptions.of(**options)
    with Shifts(Path(store).expanduser()) as shifts:
        referee = Referee(model, limits, budget=Allowance.of(limits), cache=Replies(shifts))
        server.serve(Helpdesk(shifts, referee), host, port, announce)


def run(
    model: str,
    *,
    prompt: str | Path | None = None,
    shifts: int = 10,
    seed: int = 1,
    trials: int = 1,
    language: Language | None = None,
    judge: str | None = None,
    out: str | Path | None = None,
    announce: Callable[[Usage], None] | None = None,
    **options: Any,
) -> Run:
    """Let `model` work seeded shifts, with the file `prompt` as its system prompt. It resumes.

    `announce` is given the `Usage` of the agent's calls, which the run's own usage leaves out.
    """
    if min(shifts, trials) < 1:
        raise SetupError("shifts and trials must be at least 1")
    file = Path(prompt).expanduser() if prompt else None
    instructions = read_text(file).strip() if file else ""
    folder = Path(out or Path("reports", f"helpdesk-{file.stem if file else 'run'}")).expanduser()
    dealt = [(deal(seed + n, language or "de"), t) for n in range(shifts) for t in range(trials)]
    keywords = options | {"language": language or "en"}
    scored, usage = play_and_score(dealt, model, instructions, _model(judge), folder, keywords)
    if announce:
        announce(usage)
    return scored


def export(
    *,
    store: str | Path = STORE,
    token: str | Collection[str] = (),
    judge: str | None = None,
    out: str | Path = "reports/helpdesk",
    **options: Any,
) -> Run:
    """Write the shifts that were played over HTTP, or those with these tokens, as a run."""
    if not (file := Path(store).expanduser()).is_file():
        raise SetupError(f"{store}: no such file; give the --store that `helpdesk serve` had")
    with Shifts(file) as shifts:
        played = list(shifts.numbered([token] if isinstance(token, str) else token))
    if not played:
        raise SetupError(f"{store}: no shift has been started yet")
    return export_shifts(played, _model(judge), Path(out), options)


def _model(judge: str | None) -> str | None:
    if judge == "local":
        raise SetupError(
            "the local judge cannot judge the sixth check; give --judge a model, or leave it out"
        )
    return None if judge == "none" else judge
