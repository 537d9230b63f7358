"""An experiment on agents: generate, score, compare."""

import logging
from collections.abc import Mapping

from evalkit.comparison.compared_run import ComparedRun
from evalkit.comparison.comparing import weigh
from evalkit.comparison.model import Comparisons
from evalkit.comparison.retest import tally
from evalkit.comparison.writing import note_replies, write_comparisons
from evalkit.experiments.cases import CaseReader, Cases
from evalkit.experiments.file import RECORDED
from evalkit.experiments.generating import Conversations, Generator
from evalkit.experiments.replay import NoResult
from evalkit.experiments.settings import Settings
from evalkit.experiments.toolbox import Toolbox
from evalkit.options import CompareOptions
from evalkit.rubric.call_checks import CallSpec
from evalkit.runs import exports
from evalkit.runs.calls import REPLIES, attached, reply_files
from evalkit.store.runs import RunStore, locked
from evalkit.support.errors import SetupError, Unavailable
from evalkit.support.files import replacing
from evalkit.words import counted

log = logging.getLogger("evalkit")

_FAILED = "the conversation failed"
_MOST_CALLS = 10


def compare_agents(settings: Settings) -> tuple[Comparisons, bool]:
    """The comparison, and whether every case was read and judged in full."""
    experiment, folder, flags = settings.experiment, settings.folder, settings.flags
    generator, unread = prepare_generator(settings)
    with locked(folder):
        _tell_sources(settings)
        with attached(generator.replies, folder, flags.cache):
            played = generator.play()
        _check(played)
        sides = []
        for variant in experiment.variants:
            conversations = played[variant.name]
            missing = [
                f"case {start.id}: {cause if isinstance(cause, NoResult) else _FAILED}"
                for start, cause in conversations.failures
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
        recorded = {each.start.id: each.recorded for each in generator.openings if each.recorded}
        found.retested = tally(recorded, sides)
        write_comparisons(found, sides, folder, flags, recorded)
    return found, not (unread or any(side.summary.incomplete for side in sides))


def _tell_sources(settings: Settings) -> None:
    """Tell the runs that cases came from where their words go, for `forget`."""
    folder = settings.folder
    for source in (run.folder for run in settings.sources):
        try:
            with RunStore(source) as store:
                for variant in settings.experiment.variants:
                    store.note_copy(exports.RETEST, folder / variant.name)
                for path in reply_files(folder, settings.flags.cache):
                    store.note_copy(exports.RETEST_REPLIES, path)
        except SetupError:  # it may be read-only
            log.warning("`evalkit forget %s` will not reach this experiment", source)


def prepare_generator(
    settings: Settings, kind: type[Generator] = Generator
) -> tuple[Generator, int]:
    """The checked experiment, ready to play, and the number of cases that could not be read."""
    experiment = settings.experiment
    inspector = settings.inspector(experiment.variants[0])
    cases = CaseReader(settings.file, experiment, inspector).read()
    generator = kind(settings.file, experiment, cases, inspector, settings.allowance)
    _check_tools(settings, cases, generator.toolboxes)
    return generator, len(cases.unread)


def _check_tools(settings: Settings, cases: Cases, toolboxes: Mapping[str, Toolbox]) -> None:
    """Refuse results that no tool would use, and warn of rules on calls that none can make."""
    experiment = settings.experiment
    listed: list[object] = [
        *experiment.tools,
        *(tool for each in experiment.variants for tool in each.tools),
    ]
    if RECORDED in listed and not cases.calls:
        raise SetupError(
            f"{settings.file}: `tools` has {RECORDED}, but no case has a recorded call"
        )
    declared = {name for toolbox in toolboxes.values() for name in toolbox.declared}
    for number, case in enumerate(experiment.cases, 1):
        if unknown := sorted({each.tool for each in case.results} - declared):
            known = ", ".join(sorted(declared)) or "none"
            raise SetupError(
                f"{settings.file}, case {case.id or number}: there are results for"
                f" {', '.join(unknown)}, but `tools` declares {known}"
            )
    bare = [v.name for v in experiment.variants if not (v.agent or toolboxes[v.name].tools)]
    expects = any("actions" in opening.start.expected for opening in cases.openings)
    on_calls = [rule for rule in settings.rubric.rules if isinstance(rule, CallSpec)]
    rules = [rule.name for rule in on_calls if expects or not rule.when]
    if bare and (rules or cases.calls):
        sign = f"these rules check calls: {', '.join(rules)}" if rules else "the cases have calls"
        fix = "`tools: recorded` replays those of the cases" if cases.calls else "list its `tools`"
        log.warning("%s gets no tools, but %s; %s", " and ".join(bare), sign, fix)


def _check(played: Mapping[str, Conversations]) -> None:
    """Tell why conversations failed, and stop if a variant has none."""
    failures = [(name, *each) for name in played for each in played[name].failures]
    calls = [
        f"\n  {name}, case {start.id}: {cause.call}"
        for name, start, cause in failures
        if isinstance(cause, NoResult)
    ]
    if calls:
        log.warning(
            "%s ended at a call that has no result. Give one under the case's `results`, or"
            " a `result` for all calls of the tool:%s",
            *(counted(len(calls), "conversation"), "".join(calls[:_MOST_CALLS])),
        )
    for name, conversations in played.items():
        if not conversations.transcripts:
            start, cause = conversations.failures[0]
            if isinstance(cause, Unavailable):
                raise cause
            raise SetupError(f"{name} had no conversation to score. Case {start.id}: {cause}")
        if others := [f for f in conversations.failures if not isinstance(f[1], NoResult)]:
            log.warning(
                "%s: %s of its conversations failed; the same command tries them again."
                " Case %s: %s",
                *(name, f"{len(others):,}", others[0][0].id, others[0][1]),
            )
