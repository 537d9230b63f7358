"""Names in the Latin alphabet, by how people introduce and address each other."""

from collections.abc import Iterator
from itertools import takewhile

import regex

from evalkit.preprocess.redaction.common_words import german_lead, is_common, is_filler
from evalkit.preprocess.redaction.german import is_german_word
from evalkit.preprocess.redaction.ner import NameModel
from evalkit.preprocess.redaction.people import PARTICLES, WORD, Mention, Who
from evalkit.text.folding import Span

_TITLE = r"(?:(?:mrs?|ms|mx|miss|dr|prof|herrn?|frau|hr|fr|familie)\b\.?~)"
_NAME = regex.compile(
    rf"(?i:{_TITLE.replace('~', ' ?')}){{0,3}}+"
    r"(?P<name>(?:\p{Latin}\. ?|\p{Latin}[\p{Latin}\p{M}]{0,30}+(?:[ -]|'(?!s\b))?){1,6})"
)
_CLOSING = r"""regards|sincerely|cheers|best(?:~wishes)?|thanks|thank~you|yours
    |gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)|mfg|lg|vg|danke|dank"""
_KIN = r"""wife|husband|partner|son|daughter|kid|child|mother|father|mum|mom|dad|brother|sister
    |friend|neighbou?r|carer|guardian"""
_ENDS = regex.compile(r" *(?:[,.!?;:)\n█–—-]|$|(?:and|und|from|vo[nm]|aus|here|hier|with)\b)")


def _cue(verbose: str) -> regex.Pattern[str]:
    spelled = verbose.replace("~", "[ ]")
    return regex.compile(rf"(?<!\p{{Latin}})(?:{spelled})", regex.VERBOSE | regex.IGNORECASE)


# After these, whatever follows is a name.
_CERTAIN: list[tuple[Who, regex.Pattern[str]]] = [
    ("speaker", _cue(r"""my~(?:(?:full|first|last)~|sur)?name(?:~is|'s|:)~ | ich~hei(?:ß|ss)e~
        | mein~(?:vor|nach)?name~(?:ist|lautet)~ | 我(?:的名字)?[叫是]~?""")),
    ("staff", _cue(r"""(?:my|our)~(?:colleague|supervisor|manager),?~
        | (?:mein|unser)e?[mnr]?~kolleg(?:e|en|in)~""")),
    ("other", _cue(rf"""(?={_TITLE}) | (?:under|in)~the~name~(?:of~)? | auf~den~namen~
        | maiden~name(?:~is|~was|,)?~ | (?:mädchen|geburts)namen?(?:~ist|~war)?~
        | (?:his|her|the|whose)~name(?:~on~the~\w+)?~is~
        | (?<!(?:product|company|file|user|host|tool|plan|item)~)
          (?:(?:first|last|full|customer)~|sur|vor|nach|kunden)?name:~{{0,8}}""")),
]  # fmt: skip
# After these, a word is a name only if it is no everyday word, or is greeted with a capital.
_LIKELY: list[tuple[Who, regex.Pattern[str]]] = [
    ("speaker", _cue(rf"""(?:i'm|im(?=~(?-i:[a-z]))|i~am|this~is|calls?~me
        |(?<=(?:^|[.,!\d█]~?|\b(?:and|hi|hello)~))name(?:~is|'?s)|(?<=(?:hallo|tag),?~)hier
        |ich~bin|hier~(?:ist|spricht)|(?:hi|hello|hey|hiya|morning)(?:~there)?[,!]?~it'?s
        | you(?:'re|~are)~(?:speaking|chatting|talking|through)~(?:to|with)
        | sie~(?:sprechen|schreiben|chatten)~mit)~
        | (?:{_CLOSING})[,.!]?~?\n\s{{0,4}}
        | (?:regards|sincerely|wishes|grü(?:ß|ss)en?|gruß|mfg|lg|vg),?~
        | (?<=[.!\n]~?)(?-i:Ihre?~(?=\p{{Lu}}\p{{Ll}}+(?:~\p{{Lu}}\p{{Ll}}+)?\s*$))
        | (?<=(?:^|[.!,]~))(?=[\p{{Latin}}-]{{2,30}}(?:~[\p{{Latin}}-]{{2,30}})?
            ~(?:here|speaking|hier|am~apparat)(?:[,.!]|~from|$))""")),
    ("speaker", _cue(rf"""(?:i'?m|i~am)~(?:his|her|their)~(?:{_KIN}),?~
        | ich~bin~(?:seine?|ihre?|die|der)~(?:mutter|mama|vater|papa|tochter|sohn),?~""")),
    ("listener", _cue(r"""(?:hi|hello|hey|dear|good~(?:morning|afternoon|evening)|thanks|thank~you
        |bye|goodbye|welcome(?:~back)?|sorry|hallo|moin|servus|liebe[r]?|guten~(?:tag|morgen|abend)
        |danke|dank|tschüss),?~""")),
    ("other", _cue(rf"""(?:my|our|your)~(?:{_KIN}),?~ | (?:named|called)~(?:him|her)~ | \bask~for~
        | (?:mein|ihr)e?[mnr]?~(?:mann|sohn|tochter|mutter|vater|bruder|schwester|freund(?:in)?
        |nachbar(?:in|n)?)(?:e?s)?,?~ | (?:mama|papa|er|sie)~hei(?:ß|ss)t~
        | ehe(?:frau|mann)~ | ,~(?:sagte?|meinte?|schreibt|schrieb)~""")),
]  # fmt: skip
# A letter ends in a name, even one that is also a noun. "Der LG Fernseher" is no such end.
_SIGNED = _cue(
    r"""(?<=[.!?\n]\s{0,2})(?:(?:mit~)?\p{L}{4,12}~)?(?:gr(?:ü|ue)(?:ß|ss)en?|gru(?:ß|ss)|mfg|lg|vg)
    ,?\s{1,3}(?P<name>(?-i:\p{Lu}\p{Ll}{2,25}))(?=[\s,.█]*$)"""
)
_OF_THE_STAFF = regex.compile(
    r"""(?ix)[ ](?:here|hier|speaking|am[ ]apparat)(?:[,.!]|[ ]from|$)
    | ,?[ ](?:from|in|vo[mn]|aus)[ ](?:(?:the|our|de[mr]|unsere[mr])[ ])?(?:\w+[ ])?\w{0,20}?
      (?:billing|support|service|team|sales|desk|care|abteilung|technik|buchhaltung|\buns)\b
    | [ ]from(?:[ ]\w+){1,3}[ ](?:here|speaking)\b | 为您服务"""
)
_UNCASED = regex.compile(r"\p{Ll}{3,25}(?: \p{Ll}{3,25}){0,2}(?![\w'@-])")
_NO_NAME = regex.compile(r"(\p{L})\1\1|\p{L}{3}(?:ed|ing)\b")
"""What a word that is drawn out or mistyped still shows: "sooo dissapointed"."""
_OPENER = regex.compile(
    r"(?i)(?:(?:it'?s|it is|that'?s|sure|yes|ok(?:ay)?|ja|klar|gerne?)\b[ ,.]*)*"
)


def cued_names(text: str, model: NameModel) -> Iterator[Mention]:
    """The names that the words before them give away."""
    for cues, certain in ((_CERTAIN, True), (_LIKELY, False)):
        for who, cue in cues:
            for match in cue.finditer(text):
                span = _name_at(text, match.end(), model, certain and who != "staff")
                if not span and who != "listener":
                    span = _uncased_name_at(text, match.end(), model)
                may_be_a_noun = not certain and who != "other"  # "ich bin Rentner"
                if span and not (may_be_a_noun and _is_a_noun(text[span[0] : span[1]])):
                    yield Mention(*span, who, sure=certain)
    for match in _SIGNED.finditer(text):
        if not is_common(match["name"]):
            yield Mention(*match.span("name"), "speaker")


def _is_a_noun(name: str) -> bool:
    return name.istitle() and is_german_word(name.split()[0], surely=True)


def is_of_the_staff(text: str, end: int) -> bool:
    """Whether the name that ends at `end` goes on as an agent's does: "Luis from billing"."""
    return _OF_THE_STAFF.match(text, end) is not None


def answered_name(text: str, model: NameModel) -> Iterator[Mention]:
    """The name that `text` opens with, where it answers a request for one."""
    opener = _OPENER.match(text)
    span = _name_at(text, opener.end() if opener else 0, model, certain=True)
    if span and _ENDS.match(text, span[1]) and not regex.match(r"-\d", text, pos=span[1]):
        yield Mention(*span, "speaker", sure=True)


def _uncased_name_at(text: str, position: int, model: NameModel) -> Span | None:
    """A name in lower case that the model has never met, but would take for one with capitals."""
    match = _UNCASED.match(text, position)
    words = list(takewhile(lambda word: not is_filler(word), match[0].split() if match else ()))
    while words and (model.is_ordinary(words[-1]) or _NO_NAME.search(words[-1])):
        words.pop()
    name = " ".join(words)
    if model.is_ordinary(f"{name}g"):  # "im havin trouble"
        return None
    in_english = german_lead(text[max(0, position - 200) : position + 200]) <= 0
    strange = [word for word in words if not (in_english and model.is_ordinary(word))]
    if not name or any(is_german_word(word, surely=in_english) for word in strange):
        return None
    is_name = not _NO_NAME.search(name) and model.takes_for_name(name)
    return (position, position + len(name)) if is_name else None


def _name_at(text: str, position: int, model: NameModel, certain: bool) -> Span | None:
    match = _NAME.match(text, position)
    if not match:
        return None
    start, words = match.start("name"), list(WORD.finditer(text, *match.span("name")))
    end, has_capital = start, text[start].isupper()
    for word in words:
        is_minor = len(word[0]) == 1 or word[0] in PARTICLES
        if is_minor:
            if end > start and word[0] in ("von", "vom", "I", "a", "i") and not certain:
                break
            continue
        has_capital |= end == start and word[0][0].isupper()
        if is_common(word[0]) or (has_capital and not word[0][0].isupper()):
            break
        if not has_capital and end > start and model.is_ordinary(word[0]):
            break
        end = word.end()
    name = text[start:end]
    if not name or text[end : end + 1].isdigit() or text.startswith("'s", end):
        return None
    if has_capital and not name.isupper():
        is_word = model.is_ordinary(name)
        return (start, end) if certain or not is_word or _ENDS.match(text, end) else None
    # Without capitals to go by: "my name is wrong", "thanks anyways", "ich bin sauer".
    first = name.split()[0]
    plausible = not model.is_ordinary(first) if certain else model.knows_as_name(first)
    return (start, end) if plausible else None
