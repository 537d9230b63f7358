"""The judge that needs no key and no labels: it has built-in dimensions, and takes examples."""

import asyncio
import logging
import threading
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

from evalkit.judges.base import Case, JudgeInfo, Judgement
from evalkit.judges.builtin.acts import shipped_weights, tag, weights_digest
from evalkit.judges.builtin.judgement import judge_builtin
from evalkit.judges.by_examples import Screen
from evalkit.judges.choice_by_examples import ChoiceScreen, fallback_choice
from evalkit.judges.download import REVISION, check_folder
from evalkit.judges.encoder import Encoder, loading
from evalkit.judges.passages import passages, remarks, replies
from evalkit.judges.similarity import UNMISTAKABLE, voices
from evalkit.rubric.model import Dimension, Rubric
from evalkit.support.digest import digest
from evalkit.support.errors import RubricError
from evalkit.words import Language, Words

_METHOD = 2
"""Raise this with any change that moves scores: stored runs and calibrations then go stale."""

_MEASURED = ("solution", "empathy")
"""The built-in dimensions that `benchmarks/local_judge.py` compares with people's ratings."""


class LocalJudge:
    """A screening judge. It sees what sentences are like, and not whether they are true."""

    name = "local"

    def __init__(self, encoder: Path | None = None, language: Language = "en") -> None:
        self._folder = None if encoder is None else Path(encoder)
        self._language = language
        self._screens: dict[str, Screen | ChoiceScreen] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[Path | None, Language]]:
        return type(self), (self._folder, self._language)  # a worker loads the model for itself

    def prepare(self, rubric: Rubric) -> JudgeInfo:
        _require_examples(*rubric.dimensions)
        for dimension in rubric.dimensions:
            _warn_of_scraps(dimension)
            _warn_of_bare_choices(dimension)
            if unread := _unread(dimension):
                logging.getLogger("evalkit").warning(
                    f"dimension {dimension.name}: the local judge checks nothing against "
                    f"{', '.join(unread)}, and leaves the dimension undecided where that is given. "
                    "Choose a model with --judge MODEL or --escalate-to MODEL, or remove `sees`"
                )
        if self._folder is not None:
            check_folder(self._folder)
        return JudgeInfo(
            name=self.name,
            kind="screening",
            fingerprint=self._fingerprint(rubric.dimensions),
            by_dimension={d.name: self._fingerprint([d]) for d in rubric.dimensions},
            unchecked=[d.name for d in rubric.dimensions if d.builtin not in _MEASURED],
        )

    def _fingerprint(self, dimensions: Sequence[Dimension]) -> str:
        conditions = [d.name for d in dimensions if d.yes_no and not d.weight]
        decisive = [d.name for d in dimensions if d.decisive]
        weights = any(d.builtin for d in dimensions) and weights_digest()
        method = [self.name, _METHOD, REVISION, voices(), conditions, decisive, weights]
        knock_outs = [(d.name, UNMISTAKABLE) for d in dimensions if d.critical and not d.builtin]
        return digest(*method, *knock_outs)

    async def judge(self, case: Case) -> Mapping[str, Judgement]:
        encoder = await asyncio.wrap_future(loading(self._folder))
        reason = Words(self._language)("reason.unread_documents")
        undecided = Judgement(None, 0, reasoning=reason, undecided=True)
        left = {d.name: undecided for d in case.dimensions if _needs_documents(d, case)}
        rest = case.only([d for d in case.dimensions if d.name not in left])
        return left | await asyncio.to_thread(self._judge, encoder, rest)

    def _judge(self, encoder: Encoder, case: Case) -> dict[str, Judgement]:
        said = passages(case.transcript, case.turns, case.excerpt)
        replied = replies(case.transcript, said)
        builtin = [dimension for dimension in case.dimensions if dimension.builtin]
        own = {d.name: self._screen(encoder, d) for d in case.dimensions if not d.builtin}
        screens = {name: screen for name, screen in own.items() if isinstance(screen, Screen)}
        read = said if builtin else [p for s in screens.values() for p in s.reads(said, replied)]
        # All in one batch first: the screens then find the vectors in the encoder's memory.
        vectors = encoder.embed([passage.text for passage in read])
        sentences = tag(said, vectors, shipped_weights()) if builtin else []
        judged = {d.name: judge_builtin(d, case, sentences, Words(self._language)) for d in builtin}
        for dimension in case.dimensions:
            if isinstance(screen := own.get(dimension.name), ChoiceScreen):
                # A whole turn tells best what it is about, and a sentence what was done.
                made = remarks(case.transcript, case.turns, case.excerpt)
                judged[dimension.name] = screen.judge(made if dimension.is_category else said)
        return judged | {name: screen.judge(said, replied) for name, screen in screens.items()}

    def _screen(self, encoder: Encoder, dimension: Dimension) -> Screen | ChoiceScreen:
        key = dimension.model_dump_json()
        with self._lock:  # else the first cases would each embed the examples
            if key not in self._screens:
                _require_examples(dimension)
                kind = ChoiceScreen if dimension.choices else Screen
                self._screens[key] = kind(encoder, dimension, self._language)
            return self._screens[key]


def _unread(dimension: Dimension) -> list[str]:
    """What a dimension `sees` and this judge does not read."""
    read = "expected.answer" if dimension.builtin == "solution" else None
    return [name for each in dimension.sees if (name := each.removesuffix("?")) != read]


def _needs_documents(dimension: Dimension, case: Case) -> bool:
    """Whether the answer rests on what this judge does not read: it is required, or given."""
    unread = _unread(dimension)
    return any(name in dimension.sees or case.shows(name) for name in unread)


def _warn_of_scraps(dimension: Dimension) -> None:
    """In a YAML list, a comma cuts a sentence in two, and a scrap matches far too much."""
    examples = dimension.sentences
    for texts in (
        (examples.good, examples.bad) if examples else dimension.examples_by_choice.values()
    ):
        for text, following in pairwise(texts):
            # A customer's own words often lack a full stop or a capital, but are longer.
            short = not dimension.choices or min(len(text.split()), len(following.split())) < 3
            if short and text[:1].isupper() and text[-1].isalpha() and following[:1].islower():
                logging.getLogger("evalkit").warning(
                    f"dimension {dimension.name}: {text!r} and {following!r} are two examples. "
                    "If they are one sentence, put it in quotes: a few words resemble any reply"
                )
                return


def _warn_of_bare_choices(dimension: Dimension) -> None:
    known = {fallback_choice(dimension)} if dimension.choices else set()
    known |= {name for name, texts in dimension.examples_by_choice.items() if texts}
    if bare := [name for name in dimension.choices if name not in known]:
        effect = "goes by their names alone" if dimension.is_category else "never gives them"
        logging.getLogger("evalkit").warning(
            f"dimension {dimension.name}: the choices {', '.join(bare)} have no examples, "
            f"so the local judge {effect}"
        )


def can_judge(dimension: Dimension) -> bool:
    """Whether it is built in or has examples."""
    if dimension.builtin:
        return True
    if dimension.choices:
        return any(dimension.examples_by_choice.values())
    examples = dimension.sentences
    lists = [examples, examples.reactions] if examples else []
    return any(sentences and (sentences.good or sentences.bad) for sentences in lists)


def _require_examples(*dimensions: Dimension) -> None:
    bare = [dimension for dimension in dimensions if not can_judge(dimension)]
    if not bare:
        return
    dimension, others = bare[0], ", ".join(each.name for each in bare[1:])
    instead = "choose a model with --judge MODEL, or check the rules alone with --judge none."
    if dimension.sees:
        raise RubricError(
            f"dimension {dimension.name}: the local judge compares sentences with examples, and "
            f"cannot check an answer against {', '.join(dimension.sees)}; {instead}"
        )
    wanted = {"good": "earns a high score, or a yes", "bad": "earns a low score, or a no"}
    if dimension.choices:
        wanted = dict.fromkeys(dimension.kind.names[:2], "calls for this choice")
    lines = "".join(f'    {key}: ["a sentence that {what}"]\n' for key, what in wanted.items())
    raise RubricError(
        f"dimension {dimension.name}: the local judge needs example sentences. Add\n"
        f"  examples:\n{lines}"
        f"or {instead}" + (f"\nThese have no examples either: {others}." if others else "")
    )
