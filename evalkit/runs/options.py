"""How a batch is run. Each field is a keyword of `score` and a flag."""

from pydantic import Field, InstanceOf, NonNegativeFloat

from evalkit.options import Connection, Options, UserPath
from evalkit.runs.budget import Allowance
from evalkit.summary.gates import Gates


class Spending(Connection):
    """How models are called, what they may cost, and where their replies are shared."""

    cache: UserPath | None = None
    budget: NonNegativeFloat | InstanceOf[Allowance] | None = None
    """US dollars, or an `Allowance` that several runs draw on."""
    daily_budget: NonNegativeFloat | None = None

    def allowance(self) -> Allowance | None:
        if isinstance(self.budget, Allowance):
            return self.budget
        unlimited = self.budget is None and self.daily_budget is None
        return None if unlimited else Allowance(self.budget, self.daily_budget)


class RunOptions(Options, Spending, Gates):
    """The options of the inspector, the gates, and those of the batch itself."""

    plugins: tuple[UserPath, ...] = ()
    workers: int | None = Field(default=None, ge=1)
    scheduler: str | None = None
    junit: UserPath | None = None
    markdown: UserPath | None = None

    def judging(self) -> Options:
        return Options(**{name: getattr(self, name) for name in Options.model_fields})

    def gates(self) -> Gates:
        return Gates(**{name: getattr(self, name) for name in Gates.model_fields})
