"""A lenient, overconfident judge and noisy raters, with a truth that is known."""

import random

import evalkit
from evalkit import Judgement, Quote
from evalkit.calibration.maps import Example
from evalkit.rubric.model import Dimension

TONE = Dimension(name="tone", question="Was the agent kind?")
REPLY = "Let me look into that."


def rubric(**changes):
    rule = {"name": "no-oaths", "check": "forbids", "phrases": ["I swear"], "dimension": "tone"}
    tone = {"name": TONE.name, "question": TONE.question} | changes
    return evalkit.Rubric.model_validate({"name": "shop", "rules": [rule], "dimensions": [tone]})


def case(draw, raters=1, noise=0.4):
    """The judge's score, which is a point too high, and the raters' scores."""
    quality = draw.uniform(1, 5)
    score = min(5, max(1, round(quality + 1 + draw.gauss(0, noise), 2)))
    ratings = [min(5, max(1, round(quality + draw.gauss(0, 0.5)))) for _ in range(raters)]
    return score, ratings


def examples(size, seed=0, **how):
    draw = random.Random(seed)
    cases = (case(draw, **how) for _ in range(size))
    return [Example(f"t{i}", x, 0.97, {"stated": 0.97}, y) for i, (x, y) in enumerate(cases)]


class Scripted:
    """Says what a transcript's metadata tells it to."""

    def __init__(self, name="scripted"):
        self.name = name

    async def judge(self, case):
        told = case.transcript.metadata
        judgement = Judgement(
            score=told["score"],
            confidence=0.97,
            quotes=[Quote(1, told.get("quote", REPLY))],
            trained_on=told.get("trained_on", False),
        )
        return {dimension.name: judgement for dimension in case.dimensions}


def transcript(id, score, reply=REPLY, **told):
    turns = [{"role": "customer", "text": f"Where is {id}?"}, {"role": "agent", "text": reply}]
    return {"id": id, "turns": turns, "metadata": {"score": score, **told}}


def world(size, **how):
    """Transcripts and their labels. Some break the rule, and some get an invented quote."""
    transcripts, labels = [], []
    for index, example in enumerate(examples(size, **how)):
        reply = f"{REPLY} I swear." if index % 17 == 0 else REPLY
        quote = "Never said." if index % 13 == 0 else REPLY
        transcripts.append(transcript(example.id, example.raw_score, reply, quote=quote))
        labels += [
            {"id": example.id, "dimension": "tone", "score": score, "rater": f"r{rater}"}
            | {"origin": "random"}
            for rater, score in enumerate(example.ratings)
        ]
    return transcripts, labels


def score(transcripts, out, judge=None, **options):
    options.setdefault("rubric", rubric())
    return evalkit.score(transcripts, judge=judge or Scripted(), out=out, **options)
