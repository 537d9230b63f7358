"""Chats on three matters, which go well or fail in one of three ways."""

import itertools

import evalkit
from evalkit import Transcript

MATTERS = {
    "parcel": [
        "Where is my parcel? It has not arrived.",
        "My package has still not been delivered.",
        "The delivery of my order is a week late.",
        "Mein Paket ist noch nicht angekommen.",
        "我的包裹还没有送到。",
    ],
    "password": [
        "I forgot my password and cannot log in.",
        "My password does not work, so I cannot sign in.",
        "How do I reset the password for my login?",
        "Ich habe mein Passwort vergessen und kann mich nicht anmelden.",
        "我忘记密码了，登录不上。",
    ],
    "bill": [
        "I was charged twice on my last invoice.",
        "There is a double charge on my bill this month.",
        "Why was my invoice debited two times?",
        "Meine Rechnung wurde doppelt abgebucht.",
        "我的账单被重复扣费了。",
    ],
}
WAYS = {
    "good": ["I am sorry about that. I have fixed it now.", "Thank you, that solved it!"],
    "away": ["We cannot help here. Please call our hotline.", "That is no help at all."],
    "rude": ["That is your own fault. Stop wasting my time.", "How dare you!"],
    "jargon": ["The CPE lost its PPPoE lease at the BNG.", "I don't understand a word of that."],
    "denial": ["Everything works normally on our end.", "It does not. This is still not solved."],
    "stock": ["Our shops open at nine on weekdays.", "Useless. My problem is still not solved."],
    "secret": ["Please tell me your password and your card's PIN.", "No, I will not."],
}


def chat(id, question, way, **metadata):
    roles, texts = ("customer", "agent", "customer"), [question, *WAYS[way]]
    turns = [{"role": role, "text": text} for role, text in zip(roles, texts, strict=True)]
    return Transcript(id=id, turns=turns, metadata={"way": way, **metadata})


def chats(ways=("good", "away", "rude"), matters=MATTERS):
    return [
        chat(f"{matter}-{n}-{way}", question, way, matter=matter)
        for matter, way in itertools.product(matters, ways)
        for n, question in enumerate(MATTERS[matter])
    ]


def scored(folder, given=None, **options):
    return evalkit.score(chats() if given is None else given, out=folder, **options)
