"""Small rubrics, transcripts and a scripted judge for tests of the pipeline."""

from evalkit import Judgement, Quote
from evalkit.rubric.model import Rubric
from evalkit.transcript import Transcript

APOLOGY = "I am sorry about the delay."


def rubric(*dimensions, **fields):
    """Each dimension is a name, or a dict of its keys."""
    specs = [{"name": d} if isinstance(d, str) else d for d in dimensions]
    specs = [{"question": f"How was the {spec['name']}?"} | spec for spec in specs]
    return Rubric.model_validate({"name": "test", "dimensions": specs, **fields})


def chat(*texts, **fields):
    """The customer and the agent speak in turn."""
    texts = texts or ("Where is my parcel?", APOLOGY)
    turns = [{"role": ("customer", "agent")[n % 2], "text": t} for n, t in enumerate(texts)]
    return Transcript.model_validate({"id": "t1", "turns": turns, **fields})


class Scripted:
    """Gives `score`, which may be a dict by dimension or a function of the case."""

    def __init__(self, score=4, confidence=0.9, quotes=None, name="scripted"):
        self.name, self.score, self.confidence, self.quotes = name, score, confidence, quotes
        self.cases = []

    async def judge(self, case):
        self.cases.append(case)
        score = self.score(case) if callable(self.score) else self.score
        last = case.turns[-1]
        texts = [case.transcript.turns[last].text] if self.quotes is None else self.quotes
        return {
            d.name: Judgement(
                score[d.name] if isinstance(score, dict) else score,
                self.confidence,
                [Quote(last, text) for text in texts],
            )
            for d in case.dimensions
        }
