"""A comparison in words: the same ones in the terminal, the page, Markdown and JUnit."""

from collections.abc import Iterator

from evalkit.comparison.model import Change, Comparison, Metric, Retested, RunTotals
from evalkit.stats.intervals import Rate
from evalkit.words import Language, Words

_COLUMNS = ("measure", "baseline", "candidate", "difference", "interval", "p", "result")


class Wording(Words):
    """The sentences and table cells of a comparison."""

    def __init__(self, language: Language = "en") -> None:
        super().__init__(language)
        self.columns = [self(f"column.{name}") for name in _COLUMNS]

    def sentence(self, comparison: Comparison) -> str:
        """The conclusion on the pass rate, and any other measure that is worse."""
        metric, new, old = comparison.primary, comparison.candidate, comparison.baseline
        if metric is None:
            return self("sentence.none", new=new, old=old)
        tasks = self("sentence.paired_tasks", n=metric.tasks[0])
        if comparison.observational:
            tasks = self("sentence.other_tasks", first=metric.tasks[0], second=metric.tasks[1])
        facts = self(
            "sentence.facts",
            measure=self(f"sentence.{metric.kind}"),
            before=self.value(metric, metric.baseline),
            after=self.value(metric, metric.candidate),
            tasks=tasks,
            step=self.step(metric, metric.difference),
            interval=self.interval(metric),
            p=self.p_is(metric.p_adjusted),
        )
        text = self(f"sentence.{metric.conclusion}", new=new, old=old, facts=facts)
        if metric.detectable:
            text = self("sentence.detectable", text=text, size=self.detectable(metric))
        elif metric.conclusion == "unclear":
            text = self("sentence.too_few", text=text)
        if (worse := self.worse(comparison)) and metric.conclusion != "worse":
            text = self("sentence.worse_in", text=text, new=new, names=worse)
        text = self("sentence.whole", text=text)
        return self("sentence.observational", text=text) if comparison.observational else text

    def worse(self, comparison: Comparison) -> str:
        """The measures that are worse."""
        return self.join([self.label(m) for m in comparison.metrics if m.conclusion == "worse"])

    def label(self, metric: Metric) -> str:
        return self(f"measure.{metric.kind}", name=metric.name)

    def value(self, metric: Metric, number: float) -> str:
        if metric.is_rate:
            return self.percent(number, 1)
        return self.separated(f"{number:.{_digits(metric)}f}")

    def step(self, metric: Metric, number: float) -> str:
        """A difference with its sign; of a rate, in percentage points."""
        return self.separated(f"{100 * number if metric.is_rate else number:+z.{_digits(metric)}f}")

    def detectable(self, metric: Metric) -> str:
        return self.step(metric, metric.detectable or 0)[1:]

    def interval(self, metric: Metric) -> str:
        if metric.low is None or metric.high is None:
            return "–"
        low, high = self.step(metric, metric.low), self.step(metric, metric.high)
        return self("result.range", low=low, high=high)

    def p_value(self, p: float) -> str:
        if p < 0.000001:
            return f"< {self.number(0.000001, 6)}"
        return self.number(p, 6 if p < 0.001 else 4)

    def p_is(self, p: float) -> str:
        text = self.p_value(p)
        return f"p {text}" if text.startswith("<") else f"p = {text}"

    def result(self, metric: Metric) -> str:
        if metric.detectable:
            return self("result.could_show", size=self.detectable(metric))
        return self(f"result.{metric.conclusion}")

    def row(self, metric: Metric) -> tuple[str, ...]:
        """The cells under `columns`."""
        return (
            self.label(metric),
            self.value(metric, metric.baseline),
            self.value(metric, metric.candidate),
            self.step(metric, metric.difference),
            self.interval(metric),
            self.p_value(metric.p_adjusted),
            self.result(metric),
        )

    def change(self, task: Change) -> str:
        """How a task changed, such as `pass → fail, score -80: no-guarantees`."""
        kind = {-1.0: "broke", 1.0: "mended", 0.0: "same"}.get(task.passes, "trials")
        passes = self(f"change.{kind}", step=f"{100 * task.passes:+.0f}")
        text = self("change.both", passes=passes, step=f"{task.score:+.0f}")
        if not task.causes:
            return text
        return self("comparison.titled", name=text, text=self.join(task.causes))

    def retested(self, counts: Retested) -> str:
        text = self("retest.failures", **counts.model_dump())
        return self("retest.passes", text=text, **counts.model_dump()) if counts.passes else text

    def notes(self, comparison: Comparison) -> Iterator[str]:
        """What a reader should know beside the figures, warnings aside."""
        if comparison.observational:
            yield self("remark.observational")
        if kept := [metric.name for metric in comparison.metrics if metric.unbroken]:
            yield self("remark.kept", names=self.join(kept))
        for kind, tasks in comparison.left_out.items():
            count = getattr(comparison, kind)
            some = self.join([*tasks[:5], "…"] if count > 5 else tasks)
            yield self(f"remark.{kind}", n=count, some=some)
        if judged := comparison.pairwise:
            names = {"new": comparison.candidate, "old": comparison.baseline, "judge": judged.judge}
            yield self("remark.wins", **names, **{str(side): n for side, n in judged.wins.items()})
            if judged.identical:
                yield self("remark.identical", n=judged.identical)
            for check in ("consistent", "first_shown", "longer"):
                yield self(f"remark.{check}", share=self.share(getattr(judged, check)))
            if judged.errors:
                yield self("remark.errors", n=judged.errors, cause=judged.first_error)

    def share(self, rate: Rate) -> str:
        if rate.value is None:
            return self("rate.of", count=0, total=0)
        value, low, high = (self.percent(each, 1) for each in (rate.value, rate.low, rate.high))
        span = self("result.range", low=low, high=high)
        return self("result.share", count=rate.count, total=rate.total, rate=value, span=span)

    def lost(self, run: RunTotals) -> str:
        return self(
            "regression.lost", name=run.name, n=run.lost, total=run.transcripts + run.unread
        )

    def pass_k(self, run: RunTotals) -> str:
        return self.join([self.separated(f"{chance:.3f}") for chance in run.pass_k[:8]]) or "–"


ENGLISH = Wording()
"""For what programs and logs get: the terminal, JSON, JUnit and Markdown."""


def _digits(metric: Metric) -> int:
    return 1 if metric.is_rate or metric.span > 10 else 2
