"""`evalkit explain`: find a run's topics and causes, and let a model name them."""

import logging
import os
from collections import Counter, defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime
from typing import Any

from evalkit.grouping.clusters import some
from evalkit.grouping.naming import Unnamed, ask_for_name
from evalkit.llm.client import Client
from evalkit.llm.usage import Usage
from evalkit.options import ExplainOptions
from evalkit.runs.calls import each_done
from evalkit.runs.grouping import group
from evalkit.runs.run import Run
from evalkit.store import groups
from evalkit.store.budget import Allowance
from evalkit.store.replies import Replies, open_cache
from evalkit.store.runs import RunStore, Scoring, locked
from evalkit.support.errors import JudgeError, SetupError

log = logging.getLogger("evalkit")

_EXAMPLES = 8
_MOST_NAMED = 40  # of each kind, the largest first


def explain(run: Run | str | os.PathLike[str], judge: str | None = None, **options: Any) -> Run:
    """Find the topics and causes of a run, store them, and write its reports.

    `judge` is a model that names each group and suggests a fix, in one call a group. `options`
    are the flags of `evalkit explain`, such as `api_base` or `budget`.
    """
    chosen = ExplainOptions.of(**options)
    run = run if isinstance(run, Run) else Run(run)
    if judge in ("local", "none"):
        raise SetupError(
            f"--judge {judge}: names come from a language model; give one, or leave it out"
        )
    with RunStore(run.folder) as store, locked(run.folder):
        group(store, chosen.encoder)
        try:
            if judge:
                _name(run, store, judge, chosen)
        finally:
            run.write_reports()
    return run


def _name(run: Run, store: RunStore, model: str, options: ExplainOptions) -> None:
    found, setup, replies = groups.groups(store), store.setup(), Replies(store)
    client = Client(options, cache=replies, budget=Allowance.of(options))

    async def ask(unnamed: Unnamed) -> tuple[str, str] | JudgeError:
        try:
            return await ask_for_name(client, model, unnamed, setup.language)
        except JudgeError as error:
            return error

    def usage() -> Usage:
        return client.usage

    wanted, answers = _unnamed(run, store, model), {}
    with ExitStack() as stack:
        if options.cache:
            replies.attach(stack.enter_context(open_cache(options.cache)))
            store.note_copy("cache", options.cache)
        try:
            for asked, answer in each_done(wanted, ask, options.concurrency, usage, "Naming"):
                if isinstance(answer, JudgeError):
                    log.warning("a group keeps its name: %s", answer)
                else:
                    answers[asked.group.key] = answer
        finally:
            names = Counter(each.name for each in found if each.key not in answers)
            for each in (each for each in found if each.key in answers):
                name, fix = answers[each.key]
                names[name] += 1
                each.name = name if names[name] == 1 else f"{name} ({names[name]})"
                each.fix, each.source, each.named_by = fix or None, None, model
            groups.save(store, found)
            if client.usage.calls:  # so that the folder's total cost holds these calls
                state = Scoring(time=datetime.now(UTC), usage=client.usage)
                store.begin(setup, state)


def _unnamed(run: Run, store: RunStore, model: str) -> list[Unnamed]:
    """The groups that `model` has not named, each with members from its more typical half."""
    members = defaultdict(list)
    for kind in ("topic", "cause"):
        for sign in sorted(groups.signs(store, kind), key=lambda sign: -(sign.fit or 0)):
            members[sign.group_key].append(sign.id)
    wanted = []
    for kind in ("cause", "topic"):
        own = [each for each in groups.groups(store) if each.kind == kind and members[each.key]]
        for each in sorted(own, key=lambda each: -len(members[each.key]))[:_MOST_NAMED]:
            ids = members[each.key]
            ids = [ids[at] for at in some(max(len(ids) // 2, min(len(ids), _EXAMPLES)), _EXAMPLES)]
            if each.named_by != model:
                wanted.append(Unnamed(each, list(filter(None, map(run.get, ids)))))
    return wanted
