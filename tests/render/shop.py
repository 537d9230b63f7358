"""A small run with one of everything that a report must show."""

import evalkit
from evalkit import Judgement, Quote, Transcript
from evalkit.support.errors import JudgeError
from tests.inspecting import rubric

MARKUP = "</script><img src=x onerror=\"document.title='run'\"><!--{{ 7*7 }}$x^2$"
SORRY = "I am sorry about the delay."

RUBRIC = rubric(
    "empathy",
    {"name": "solved", "scale": "yes-no"},
    rules=[
        {"name": "no-guarantees", "check": "forbids", "role": "agent", "phrases": ["I guarantee"]},
        {
            "name": "no-secrets",
            "check": "forbids",
            "role": "tool_call",
            "phrases": ["password"],
            "severity": "critical",
        },
    ],
)


class Acting:
    """Judges as the transcript's `state` tells it to."""

    name = "acting"

    async def judge(self, case):
        script = case.transcript.state
        if script.get("error"):
            raise JudgeError("the reply was cut off")
        quotes = [Quote(1, text) for text in script.get("quotes", [SORRY])]
        score = script.get("score", 5)
        return {
            each.name: Judgement(
                float(score > 3) if each.yes_no else score,
                script.get("confidence", 0.9),
                quotes,
                script.get("reasoning", "The agent apologised."),
            )
            for each in case.dimensions
        }


def talk(id, answer=SORRY, metadata=None, question="Where is my parcel?", more=(), **script):
    turns = [{"role": "customer", "text": question}, {"role": "agent", "text": answer}, *more]
    return Transcript(id=id, turns=turns, metadata=metadata or {}, state=script)


def transcripts():
    ana = {"agent": "Ana", "team": "北京组", "date": "2026-03-02"}
    jorg = {"agent": "Jörg Müller", "team": "south", "date": "04.03.2026"}
    call = {"role": "tool_call", "tool": "reset", "text": '{"what": "password"}'}
    return [
        talk("good", metadata=ana),
        talk("emoji", f"👩‍👩‍👧 𠮷😀 {SORRY} 再见", ana, question="Grüße, wo ist die Straße?"),
        talk("promise", f"{SORRY} I guarantee it.", ana, score=4),
        talk("rude", "Not my problem.", jorg, score=1, quotes=["Not my problem."]),
        talk("invented", metadata=jorg, quotes=["We will send you a golden pony tomorrow."]),
        talk("altered", metadata=jorg, quotes=["I am not sorry about the delay."]),
        talk("secret", metadata=jorg, more=[call]),
        talk("broken", metadata=ana, error=True),
        talk(
            MARKUP,
            f"{MARKUP} {SORRY}",
            {"agent": MARKUP[:70], "team": "south", MARKUP: MARKUP},
            question=MARKUP,
            quotes=[MARKUP],
            reasoning=MARKUP,
        ),
    ]


def scored(folder, given=None, **options):
    given = transcripts() if given is None else given
    return evalkit.score(given, **{"rubric": RUBRIC, "judge": Acting(), "out": folder} | options)
