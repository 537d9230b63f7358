"""The run that a judge is trained on top of: its model, that model's answers, and their cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from evalkit.judges.blend import BaseJudge, Told
from evalkit.labels.label import Label
from evalkit.learning.training_labels import shared
from evalkit.rubric.model import Dimension
from evalkit.runs.run import Run
from evalkit.support.errors import SetupError
from evalkit.transcript import Transcript


@dataclass(frozen=True)
class BaseRun:
    judge: BaseJudge
    told: Mapping[str, Told]
    """By id, for the transcripts on which the model itself answered everything."""
    usd: float | None
    """The cost of asking it about 1,000 transcripts. None where the run does not tell."""

    @classmethod
    def of(cls, run: Run, transcripts: Mapping[str, Transcript]) -> Self:
        setup = run.setup
        if not has_one_model(run):
            raise SetupError(
                f"{run.folder} was scored by {setup.judge}. Give a run of one language model "
                "alone, as `evalkit score --judge MODEL` writes it"
            )
        model = next(info for info in setup.judges if info.part == "judge")
        told = {
            id: {result.name: result for result in results}
            for id, results in shared(run, transcripts).items()
            if not any(result.status == "error" or result.fallback for result in results)
        }
        judge = BaseJudge(
            model=model.name,
            rubric=setup.rubric,
            fingerprints=setup.fingerprints | setup.own_fingerprints,
            own_server=model.own_server,
            redacted=setup.redacted,
        )
        return cls(judge, told, _cost(run))

    def as_labels(self, dimensions: Sequence[Dimension]) -> list[Label]:
        """The model's answers on these dimensions."""
        return [
            Label(id=id, dimension=d.name, score=result.raw_score, choice=result.raw_choice)
            for id, told in self.told.items()
            for d in dimensions
            if (result := told[d.name]).status == "scored"
        ]


def has_one_model(run: Run) -> bool:
    return [info.kind for info in run.setup.judges if info.part != "fallback"] == ["llm"]


def _cost(run: Run) -> float | None:
    """The mean price of a call, times the calls that a transcript took in the latest scoring."""
    summary = run.summary
    total, latest = summary.usage_total, summary.usage
    if not total.cost_usd or not total.calls:
        return None
    calls = max((latest.calls + latest.cached) / summary.transcripts, 1)
    return 1000 * calls * total.cost_usd / total.calls
