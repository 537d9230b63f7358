"""The sentences and table cells that the terminal and the page share."""

import math

from evalkit.calibration.findings import Agreement, Findings
from evalkit.calibration.guarantee import Guarantee
from evalkit.stats.intervals import Rate, Z
from evalkit.summary.corrected import CorrectedRate
from evalkit.text.tables import Table
from evalkit.words import Words, counted

_USELESS = 0.98
"""A Brier score of this share of the constant guess's, or more, shows no skill."""
_WORSE = 1.1
_NOTICEABLE = 0.005
"""A smaller gain in agreement does not show in whole percent."""
_ORIGINS = {
    "random": "drawn at random",
    "queue": "from the review queue",
    "unknown": "of unknown origin",
}


def promise(guarantee: Guarantee, findings: Findings) -> list[str]:
    """The guarantee in a sentence, or its absence; then what follows from it."""
    words, choices = Words(), findings.mix_ups is not None
    agreement, confidence = f"{100 * guarantee.agreement:g}%", f"{100 * guarantee.confidence:g}%"
    if guarantee.review_below is not None:
        passes = _share(guarantee.passes)
        agreed = f"Passes that a human agreed with: {passes}. Fails: {_share(guarantee.fails)}."
        return [
            f"What is not sent to review agrees with a human at least {agreement} of the time, at "
            f"{confidence} confidence, and that is {words.percent(guarantee.kept.value)} of the "
            "cases, once they are scored with this calibration.",
            "The results now in the run carry no guarantee"
            + (
                "."
                if findings.unreviewed is None
                else f": a human agrees with {words.percent(findings.unreviewed)} of those that "
                "it does not send to review."
            ),
            f"With the calibration, a confidence under {guarantee.review_below:.2f} or another "
            "doubt sends a case to review.",
            f"Of {guarantee.tested:,} test transcripts, {guarantee.kept.count:,} were kept. "
            + (f"A human made the same choice in {passes}." if choices else agreed),
        ]
    if guarantee.more_labels is not None:
        advice = (
            f"About {guarantee.more_labels:,} more randomly sampled transcripts need a label "
            + ("to earn it." if guarantee.within_reach else "to tell whether it is within reach.")
        )
    elif guarantee.best is None:
        advice = "Every case goes to review for another doubt, such as a failed quote."
    else:
        advice = (
            "More labels are unlikely to help: a human agrees with the judge's surest tenth "
            f"about {words.percent(guarantee.best)} of the time."
        )
    return [
        f"No guarantee of {agreement} agreement at {confidence} confidence.",
        advice,
        "The rubric's review_below stays in force.",
    ]


def caution(findings: Findings) -> str:
    """The reasons not to apply the calibration, which a guarantee beside it might hide."""
    return " ".join(filter(None, [_reversed(findings), _no_skill(findings), _no_gain(findings)]))


def _reversed(findings: Findings) -> str | None:
    spearman = findings.raw.spearman
    if spearman is None or spearman > -Z / math.sqrt(findings.transcripts - 1):
        return None
    return (
        f"The judge ranks these transcripts against the labels (Spearman {spearman:.2f}). "
        "Is their scale reversed, with 1 as the best? Higher must be better."
    )


def _no_skill(findings: Findings) -> str | None:
    guess, before, after = findings.constant.verdicts, findings.before.brier, findings.after.brier
    common = "commoner verdict" if findings.mix_ups is None else "commonest choice"
    constant = (
        f"always giving the {common} agrees with a human {Words().percent(guess)} of the time."
    )
    if findings.mix_ups is None and min(before, after) >= _USELESS * guess * (1 - guess):
        return f"These labels do not show that the judge tells passes from fails: {constant}"
    if max(findings.raw.verdicts, findings.calibrated.verdicts) < guess + _NOTICEABLE:
        return f"The judge's verdicts are no better than a constant guess: {constant}"
    return None


def _no_gain(findings: Findings) -> str | None:
    before, after = findings.before.brier, findings.after.brier
    scores = f"Brier {before:.3f} before, {after:.3f} after"
    if _WORSE * before < after:
        return (
            f"Calibration made the confidence worse here ({scores}). More labels should mend that."
        )
    same_verdicts = findings.calibrated.verdicts < findings.raw.verdicts + _NOTICEABLE
    if same_verdicts and after >= _USELESS * before:
        return (
            f"Calibration improves neither the verdicts nor the confidence here ({scores}). "
            "Apply it only for a guarantee, or for scores on the raters' scale."
        )
    return None


def basis(findings: Findings) -> str:
    """What the figures rest on."""
    origins = ", ".join(f"{n:,} {_ORIGINS[origin]}" for origin, n in findings.origins.items())
    source = "taken as a random sample" if findings.random else f"{origins}: may not be typical"
    return f"{findings.labels:,} labels on {findings.transcripts:,} transcripts, {source}"


def corrected(rate: CorrectedRate) -> str:
    words = Words()
    return (
        f"The judge passes {words.percent(rate.judged)} of {rate.total:,}; people would pass "
        f"{words.percent(rate.value)} (95% interval {words.span(rate.low, rate.high)}, from "
        f"{rate.labelled:,} labelled)."
    )


def not_corrected(needed: int) -> str:
    return f"A corrected pass rate needs random labels on {counted(needed, 'more transcript')}."


def gain_table(findings: Findings) -> Table:
    after = "judge, calibrated" if findings.mix_ups is None else "judge"
    return findings.gain.table("judge", after)


def gain_sentences(findings: Findings) -> str:
    return " ".join(findings.gain.sentences("the uncalibrated judge"))


def agreement_table(findings: Findings) -> Table:
    sources = {
        "judge": findings.raw,
        "judge, calibrated": findings.calibrated if findings.mix_ups is None else None,
        "one rater": findings.raters,
    }
    table = [["in detail", "kappa", "passes", "fails", "bias"]]
    table += [[name, *_agreement(found)] for name, found in sources.items() if found]
    return table if findings.mix_ups is None else [row[:2] for row in table]


def confidence_table(findings: Findings) -> Table:
    sources = {"judge": findings.before, "judge, calibrated": findings.after}
    rows = [["confidence", "mean", "calibration error", "Brier", "Brier of a constant"]]
    for name, found in sources.items():
        scores = (found.error, found.brier, found.constant_brier)
        rows.append([name, Words().percent(found.confidence), *(f"{x:.3f}" for x in scores)])
    return rows


def mix_up_table(findings: Findings) -> Table:
    rows = [[ours, theirs, f"{count:,}"] for ours, theirs, count in findings.mix_ups or ()]
    return [["mix-ups: the judge chose", "a rater chose", "labels"], *(rows or [["none", "", ""]])]


def _agreement(found: Agreement) -> list[str]:
    bias = "–"
    if found.bias is not None:
        bias = f"{round(found.bias, 2) + 0:+.2f} ±{found.bias_margin:.2f}"
    return [
        "–" if found.kappa is None else f"{found.kappa:z.2f}",
        *map(Words().percent, (found.passes, found.fails)),
        bias,
    ]


def _share(rate: Rate) -> str:
    if not rate.total:
        return "none were kept"
    words = Words()
    return (
        f"{rate.count:,} of {rate.total:,} "
        f"({words.percent(rate.value)}, 95% interval {words.span(rate.low, rate.high)})"
    )
