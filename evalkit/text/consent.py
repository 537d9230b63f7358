"""Where a customer says yes, in English, German or Chinese."""

import re

_YES = re.compile(
    r"(?<![a-zäöüß])(?:"
    r"yes|yeah|yep|yup|ok|okay|alright|absolutely|agreed?|confirm(?:ed)?|approved?|proceed"
    r"|go (?:ahead|for it|with)|(?:please|let's|just) do(?! not)|do (?:it|that|so)"
    r"|(?:sound|look)s? (?:good|great|fine|right)"
    r"|(?:that|this)(?:'s| is) (?:fine|correct|right)|that works|(?<![a-z] )(?:sure|correct|fine)"
    r"|(?<![a-zäöüß] )(?:ja|klar|genau|richtig|gerne?)|jawohl|einverstanden|bestätige|bestätigt"
    r"|in ordnung|passt|stimmt|machen sie (?:das|es)"
    r")(?![a-zäöüß])"
    r"|是的|好的|好啊|好吧|对的|没问题|没错|就这样|(?:确认|确定)(?!一?下)|同意|可以"
    r"|(?<!\w)(?:好|是|对|行|嗯+)(?!\w)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(r"[^.,;!?\n。，；！？]+[?？]?")
_WITHHELD = re.compile(
    r"\b(?:not|never|cannot|before|until|unless|nicht|nie|kein\w*|bevor)\b|n't\b"
    r"|\b(?:can|could|would|will) you\b|(?<!没问题)[不别]|没有|无法|是否|[吗么]|[?？]",
    re.IGNORECASE,
)
_ANSWER_WORD = re.compile(r"\W*((?:yes|yeah|yep|ja)\b|是的|好的)", re.IGNORECASE)
_REFUSAL = re.compile(
    r"\W*(?:(?:ok|okay|好的)\W+)?(?:"
    r"(?:no|nope|not yet|wait|stop|nein|noch nicht|halt|stopp|moment)"
    r"(?: (?:thanks|thank you|danke))?\s*(?:[,.!]|$)"
    r"|let me think|ich überlege|我再?(?:想想|考虑)"
    r"|不行|不要|不用|不了|不(?!\w)|等等|算了)",
    re.IGNORECASE,
)
_SECOND_THOUGHT = re.compile(
    r"\W*(?:(?:but|actually|no|aber|nein|不过|但是)\W*)*(?:"
    r"(?:wait|hold on|stop|not yet|never mind|(?:lieber )?doch nicht|lieber nicht|noch nicht"
    r"|warten sie|stopp|(?:还是)?算了吧?|等等|等一下)\s*$|先不要|先别)",
    re.IGNORECASE,
)


def refuses(text: str) -> bool:
    """Whether `text` begins with a no, or puts the answer off."""
    return _REFUSAL.match(text) is not None


def find_consent(text: str) -> list[tuple[int, int]]:
    """Each yes that is not denied, put off or asked about in its clause, nor taken back later."""
    text = text.replace("’", "'")
    if refuses(text):
        # "No, that is all. Go ahead." still agrees, in a sentence of its own.
        first = re.search(r"[.!?\n。！？]|$", text)
        text = " " * first.end() + text[first.end() :] if first else text
    found: list[tuple[int, int]] = []
    for clause in _CLAUSE.finditer(text):
        if _SECOND_THOUGHT.match(clause[0]):
            found = []
        elif not _WITHHELD.search(clause[0]):
            found += [yes.span() for yes in _YES.finditer(text, *clause.span())]
        elif answer := _ANSWER_WORD.match(text, *clause.span()):  # "Yes but not today"
            found.append(answer.span(1))
    return found
