"""Write one scoring into the store as it goes, and tell which transcripts need no judging."""

import hashlib
import logging
import secrets
import time

from evalkit.evaluation.setup import Setup
from evalkit.llm.usage import Usage
from evalkit.report import Report
from evalkit.store import decisions
from evalkit.store.replies import Replies
from evalkit.store.runs import Result, RunStore, Scoring
from evalkit.summary.totals import has_error
from evalkit.transcript import Transcript

log = logging.getLogger("evalkit")

_SAVE_EVERY = 0.5  # seconds; replies do not wait for this, so a kill costs no call


def settled(report: Report) -> bool:
    """Whether a rerun may keep this: errors and stand-in scores are tried again."""
    return not has_error(report) and not any(result.fallback for result in report.dimensions)


def result_key(fingerprint: str, stored_transcript: str) -> str:
    return hashlib.sha256(f"{fingerprint}\n{stored_transcript}".encode()).hexdigest()[:32]


class Recorder:
    """Saves one scoring. In a folder with results, it changes no report until told to `show`."""

    def __init__(
        self, store: RunStore, replies: Replies, setup: Setup, state: Scoring, append: bool
    ) -> None:
        self.state = state
        self.done = 0
        self.judged = 0
        """The new results with a judge's score, or of a run that needs none."""
        self._before = store.shown
        self.first = self._before is None
        self._store = store
        self._replies = replies
        self._rules_only = not (setup.judges and setup.rubric.dimensions)
        self._fingerprint = setup.fingerprint or secrets.token_hex()
        self._repeatable = bool(setup.fingerprint)
        self._reused = self._cached = 0
        self._waiting: dict[str, tuple[int, str, str]] = {}
        self._members: list[tuple[int, str, str]] = []
        self._results: list[Result] = []
        self._saved = time.monotonic()
        self._number = store.begin(setup, state)
        self._append = append
        self._carried = store.carry_over(self._number) if append else {}
        """The position of each earlier result that stays, as long as its id has not come again."""
        self._last = max(self._carried.values(), default=0)

    def enter(self, transcript: Transcript, stored: str) -> bool:
        """Take the next transcript, also as JSON, and say whether it must be judged."""
        key = result_key(self._fingerprint, stored)
        if (position := self._carried.pop(transcript.id, None)) is None:
            position = self._last = self._last + 1
        replies = self._store.replies_behind(key)
        if replies is None:
            self._waiting[transcript.id] = position, key, stored
            return True
        self._members.append((position, transcript.id, key))
        self._cached += replies
        self._reused += 1
        self.done += 1
        return False

    def add(self, report: Report) -> None:
        position, key, stored = self._waiting.pop(report.id)
        replies = self._replies.used.pop(report.id, 0)
        row = Result(key, report.id, settled(report), replies, stored, report.model_dump_json())
        self._results.append(row)
        self._members.append((position, report.id, key))
        self.done += 1
        self.judged += self._rules_only or any(
            each.judge and not each.error for each in report.dimensions
        )

    @property
    def has_results(self) -> bool:
        """Whether anything has been judged, now or before."""
        return bool(self.judged or self._reused)

    @property
    def due(self) -> bool:
        """Whether it is time to `save`."""
        return len(self._members) >= 500 or time.monotonic() - self._saved > _SAVE_EVERY

    def save(self, usage: Usage, *, show: bool = False) -> bool:
        """Write what has gathered, and say whether reports now show this scoring."""
        self.state.usage = usage + Usage(cached=self._cached)
        self.state.reused = self._reused + len(self._carried)
        shown = bool(self.done or self._carried) and (show or self.first)
        self._store.save(self._number, self.state, self._members, self._results, shown)
        self._results.clear()
        self._members.clear()
        self._saved = time.monotonic()
        return shown

    def say_what_is_replaced(self) -> None:
        if self._before is None:
            return
        gone, changed, judged = self._store.replaced(self._before, self._number)
        if gone or changed or judged:
            self._count_idle_decisions()
        if self._append:
            added = self._store.count() - self._store.count(self._before)
            log.info("Added %s transcripts and updated %s.", f"{added:,}", f"{changed:,}")
            return
        parts = {
            "no longer in the input": gone,
            "whose transcript has changed": changed,
            "judged under another rubric, judge or options": judged if self._repeatable else 0,
        }
        if found := [f"{count:,} {what}" for what, count in parts.items() if count]:
            log.warning(
                "this replaces earlier results in %s: %s. Labels, overrules and replies are kept",
                self._store.path.parent,
                "; ".join(found),
            )

    def _count_idle_decisions(self) -> None:
        record = decisions.history(self._store, kinds=("label", *decisions.OVERRULES))
        if idle := sum(each.stands and each.stale for each in record):
            log.warning(
                "labels and overrules that do not count, as they were given on another text or "
                "scale: %s",
                f"{idle:,}",
            )

    def prune(self) -> None:
        self._store.prune(self._number)
