"""An experiment on agents: generate, score, compare."""

import logging
from collections.abc import Mapping, Sequence

from evalkit.comparison.compared_run import ComparedRun
from evalkit.comparison.comparing import weigh
from evalkit.comparison.model import Comparisons
from evalkit.comparison.writing import note_replies, write_comparisons
from evalkit.experiments.cases import Opening, read_cases
from evalkit.experiments.generating import Conversations, Generator
from evalkit.experiments.settings import Settings
from evalkit.options import CompareOptions
from evalkit.rubric.call_checks import CallSpec
from evalkit.runs import exports
from evalkit.runs.calls import REPLIES, attached
from evalkit.store.runs import locked
from evalkit.support.errors import SetupError, Unavailable
from evalkit.support.files import replacing

log = logging.getLogger("evalkit")


def compare_agents(settings: Settings) -> tuple[Comparisons, bool]:
    """The comparison, and whether every case was read and judged in full."""
    experiment, folder, flags = settings.experiment, settings.folder, settings.flags
    generator, unread = prepare_generator(settings)
    with locked(folder):
        with attached(generator.replies, folder, flags.cache):
            played = generator.play()
        _check(played)
        sides = []
        for variant in experiment.variants:
            conversations = played[variant.name]
            missing = [
                f"case {start.id}: the conversation failed" for start, _ in conversations.failures
            ]
            cache = flags.cache or folder / REPLIES
            run = settings.score(variant, conversations.transcripts, cache, missing)
            with replacing(path := run.folder / "transcripts.jsonl") as file:
                for transcript, _ in run.records():
                    file.write(transcript.model_dump_json(exclude_defaults=True) + "\n")
            exports.note_derived(run.folder, path)
            sides.append(side := ComparedRun(run, variant.name))
            note_replies([side], folder, flags)
            for start, _ in conversations.failures:
                side.add_failure(start.id, start.task, start.trial)
        options = CompareOptions(fail_on_regression=flags.fail_on_regression)
        found = weigh(sides, folder, options)
        found.usage = sum((side.summary.usage for side in sides), generator.usage)
        write_comparisons(found, sides, folder, flags)
    return found, not (unread or any(side.summary.incomplete for side in sides))


def prepare_generator(
    settings: Settings, kind: type[Generator] = Generator
) -> tuple[Generator, int]:
    """The checked experiment, ready to play, and the number of cases that could not be read."""
    experiment = settings.experiment
    inspector = settings.inspector(experiment.variants[0])
    openings, unread = read_cases(settings.file, experiment.cases)
    _warn_of_tools(settings, openings)
    return kind(settings.file, experiment, openings, inspector, settings.allowance), unread


def _warn_of_tools(settings: Settings, openings: Sequence[Opening]) -> None:
    """A prompted variant has no tools, so a rule on calls would say nothing about it."""
    prompted = [variant.name for variant in settings.experiment.variants if not variant.agent]
    expects = any("actions" in opening.start.expected for opening in openings)
    on_calls = [rule for rule in settings.rubric.rules if isinstance(rule, CallSpec)]
    rules = [rule.name for rule in on_calls if expects or not rule.when]
    if prompted and (rules or any(opening.had_tools for opening in openings)):
        sign = f"these rules check calls: {', '.join(rules)}" if rules else "the cases have calls"
        log.warning(
            "a variant that is a prompt gets no tools and calls none (%s), but %s."
            " To test the use of tools, wrap your agent in a function and name it under `agent`",
            ", ".join(prompted),
            sign,
        )


def _check(played: Mapping[str, Conversations]) -> None:
    for name, conversations in played.items():
        if not conversations.failures:
            continue
        start, cause = conversations.failures[0]
        if not conversations.transcripts:
            if isinstance(cause, Unavailable):
                raise cause
            raise SetupError(f"{name} had no conversation to score. Case {start.id}: {cause}")
        log.warning(
            "%s: %s of its conversations failed; the same command tries them again. Case %s: %s",
            *(name, f"{len(conversations.failures):,}", start.id, cause),
        )
