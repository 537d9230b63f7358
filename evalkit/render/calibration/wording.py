"""The sentences and table cells that the terminal and the page share."""

import math

from evalkit.calibration.findings import Agreement, Findings
from evalkit.calibration.guarantee import Guarantee
from evalkit.stats.intervals import Rate, Z
from evalkit.summary.corrected import CorrectedRate
from evalkit.text.tables import Table
from evalkit.words import Words

_USELESS = 0.98
"""A Brier score of this share of the constant guess's, or more, shows no skill."""
_WORSE = 1.1
_NOTICEABLE = 0.005
"""A smaller gain in agreement does not show in whole percent."""


class Wording(Words):
    """A calibration in one language."""

    def promise(self, guarantee: Guarantee, findings: Findings) -> list[str]:
        """The guarantee in a sentence, or its absence; then what follows from it."""
        asked = {
            "agreement": self.percent(guarantee.agreement, 2),
            "confidence": self.percent(guarantee.confidence, 2),
        }
        if guarantee.review_below is None:
            advice = self._advice(guarantee)
            return [self("guarantee.missed", **asked), advice, self("guarantee.stays")]
        now = "not_yet" if findings.unreviewed is None else "not_yet_measured"
        agreed = "agreed" if findings.mix_ups is None else "same_choice"
        passes, fails = self._share(guarantee.passes), self._share(guarantee.fails)
        return [
            self("guarantee.holds", **asked, kept=self.percent(guarantee.kept.value)),
            self(f"guarantee.{now}", rate=self.percent(findings.unreviewed)),
            self("guarantee.threshold", mark=self.fixed(guarantee.review_below, 2)),
            self("guarantee.kept", tested=guarantee.tested, kept=guarantee.kept.count)
            + " "
            + self(f"guarantee.{agreed}", passes=passes, fails=fails),
        ]

    def caution(self, findings: Findings) -> str:
        """The reasons not to apply the calibration, which a guarantee beside it might hide."""
        signs = self._reversed, self._no_skill, self._no_gain
        return " ".join(filter(None, (sign(findings) for sign in signs)))

    def basis(self, findings: Findings) -> str:
        """What the figures rest on."""
        origins = [self(f"calibration.{origin}", n=n) for origin, n in findings.origins.items()]
        kind = "sample" if findings.random else "picked"
        source = self(f"calibration.{kind}", origins=self.join(origins))
        counts = {"labels": findings.labels, "transcripts": findings.transcripts}
        return self("calibration.basis", **counts, source=source)

    def corrected(self, rate: CorrectedRate) -> str:
        return self(
            "calibration.corrected",
            judged=self.percent(rate.judged),
            total=rate.total,
            rate=self.percent(rate.value),
            span=self.span(rate.low, rate.high),
            labelled=rate.labelled,
        )

    def gain_table(self, findings: Findings) -> Table:
        after = "calibration.calibrated" if findings.mix_ups is None else "calibration.judge"
        return findings.gain.table(self("calibration.judge"), self(after), self)

    def gain_sentences(self, findings: Findings) -> str:
        return " ".join(findings.gain.sentences(self("calibration.uncalibrated"), self))

    def agreement_table(self, findings: Findings) -> Table:
        sources = {
            "calibration.judge": findings.raw,
            "calibration.calibrated": findings.calibrated if findings.mix_ups is None else None,
            "gain.rater": findings.raters,
        }
        table = [self.parts("calibration.detail")]
        table += [[self(key), *self._agreement(found)] for key, found in sources.items() if found]
        return table if findings.mix_ups is None else [row[:2] for row in table]

    def confidence_table(self, findings: Findings) -> Table:
        rows = [self.parts("calibration.confidences")]
        for name, found in (("judge", findings.before), ("calibrated", findings.after)):
            scores = (self.fixed(x, 3) for x in (found.error, found.brier, found.constant_brier))
            rows.append([self(f"calibration.{name}"), self.percent(found.confidence), *scores])
        return rows

    def mix_up_table(self, findings: Findings) -> Table:
        rows = [[ours, theirs, self.number(n)] for ours, theirs, n in findings.mix_ups or ()]
        return [self.parts("calibration.mix_ups"), *(rows or [[self("calibration.none"), "", ""]])]

    def _advice(self, guarantee: Guarantee) -> str:
        if guarantee.more_labels is not None:
            aim = "to_earn" if guarantee.within_reach else "to_tell"
            return self(f"guarantee.{aim}", n=guarantee.more_labels)
        if guarantee.best is None:
            return self("guarantee.all_doubted")
        return self("guarantee.hopeless", rate=self.percent(guarantee.best))

    def _reversed(self, findings: Findings) -> str | None:
        spearman = findings.raw.spearman
        if spearman is None or spearman > -Z / math.sqrt(findings.transcripts - 1):
            return None
        return self("caution.reversed", spearman=self.fixed(spearman, 2))

    def _no_skill(self, findings: Findings) -> str | None:
        guess, brier = findings.constant.verdicts, min(findings.before.brier, findings.after.brier)
        common = "verdict" if findings.mix_ups is None else "choice"
        constant = self(f"caution.{common}", rate=self.percent(guess))
        if findings.mix_ups is None and brier >= _USELESS * guess * (1 - guess):
            return self("caution.no_skill", constant=constant)
        if max(findings.raw.verdicts, findings.calibrated.verdicts) < guess + _NOTICEABLE:
            return self("caution.no_better", constant=constant)
        return None

    def _no_gain(self, findings: Findings) -> str | None:
        before, after = findings.before.brier, findings.after.brier
        scores = {"before": self.fixed(before, 3), "after": self.fixed(after, 3)}
        if _WORSE * before < after:
            return self("caution.worse", **scores)
        same_verdicts = findings.calibrated.verdicts < findings.raw.verdicts + _NOTICEABLE
        if same_verdicts and after >= _USELESS * before:
            return self("caution.no_gain", **scores)
        return None

    def _agreement(self, found: Agreement) -> list[str]:
        bias = "–"
        if found.bias is not None:
            bias = self.separated(f"{found.bias:+z.2f} ±{found.bias_margin:.2f}")
        return [self.fixed(found.kappa, 2), *map(self.percent, (found.passes, found.fails)), bias]

    def _share(self, rate: Rate) -> str:
        if not rate.total:
            return self("guarantee.none_kept")
        figures = {"rate": self.percent(rate.value), "span": self.span(rate.low, rate.high)}
        return self("guarantee.share", count=rate.count, total=rate.total, **figures)
