"""Names in the Latin alphabet, by how people introduce and address each other."""

from collections.abc import Iterator

import regex

from evalkit.preprocess.redaction.common_words import is_common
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
        | (?:his|her|the|whose)~name(?:~on~the~\w+)?~is~
        | (?<!(?:product|company|file|user|host|tool|plan|item)~)
          (?:(?:first|last|full|customer)~|sur|vor|nach|kunden)?name:~{{0,8}}""")),
]  # fmt: skip
# After these, a word is a name only if it is no everyday word, or is greeted with a capital.
_LIKELY: list[tuple[Who, regex.Pattern[str]]] = [
    ("speaker", _cue(rf"""(?:i'm|im(?=~(?-i:[a-z]))|i~am|this~is|calls?~me
        |ich~bin|hier~(?:ist|spricht)
        | you(?:'re|~are)~(?:speaking|chatting|talking|through)~(?:to|with)
        | sie~(?:sprechen|schreiben|chatten)~mit)~
        | (?:{_CLOSING})[,.!]?~?\n\s{{0,4}}
        | (?:regards|sincerely|wishes|grü(?:ß|ss)en?|gruß|mfg|lg|vg),?~
        | (?<=[.!\n]~?)(?-i:Ihre?~(?=\p{{Lu}}\p{{Ll}}+(?:~\p{{Lu}}\p{{Ll}}+)?\s*$))
        | (?<=(?:^|[.!,]~))(?=[\p{{Latin}}-]{{2,30}}(?:~[\p{{Latin}}-]{{2,30}})?
            ~(?:here|speaking|hier|am~apparat)(?:[,.!]|~from|$))""")),
    ("listener", _cue(r"""(?:hi|hello|hey|dear|good~(?:morning|afternoon|evening)|thanks|thank~you
        |bye|goodbye|welcome(?:~back)?|sorry|hallo|moin|servus|liebe[r]?|guten~(?:tag|morgen|abend)
        |danke|dank|tschüss),?~""")),
    ("other", _cue(r"""(?:my|our|your)~(?:wife|husband|partner|son|daughter|kid|child|mother|father
        |mum|mom|dad|brother|sister|friend|neighbou?r),?~ | (?:named|called)~(?:him|her)~
        | (?:mein|ihr)e?[mnr]?~(?:mann|sohn|tochter|mutter|vater|bruder|schwester|freund(?:in)?
        |nachbar(?:in|n)?),?~ | ehe(?:frau|mann)~ | ,~(?:sagte?|meinte?|schreibt|schrieb)~""")),
]  # fmt: skip
_OF_THE_STAFF = regex.compile(
    r"""(?ix)[ ](?:here|hier|speaking|am[ ]apparat)(?:[,.!]|[ ]from|$)
    | ,?[ ](?:from|in|vo[mn]|aus)[ ](?:(?:the|our|de[mr]|unsere[mr])[ ])?(?:\w+[ ])?\w{0,20}?
      (?:billing|support|service|team|sales|desk|care|abteilung|technik|buchhaltung|\buns)\b
    | 为您服务"""
)
_OPENER = regex.compile(
    r"(?i)(?:(?:it'?s|it is|that'?s|sure|yes|ok(?:ay)?|ja|klar|gerne?)\b[ ,.]*)*"
)


def cued_names(text: str, model: NameModel) -> Iterator[Mention]:
    """The names that the words before them give away."""
    for cues, certain in ((_CERTAIN, True), (_LIKELY, False)):
        for who, cue in cues:
            for match in cue.finditer(text):
                span = _name_at(text, match.end(), model, certain and who != "staff")
                may_be_a_noun = not certain and who != "other"  # "ich bin Rentner"
                if span and not (may_be_a_noun and _is_a_noun(text[span[0] : span[1]])):
                    yield Mention(*span, who, sure=certain)


def _is_a_noun(name: str) -> bool:
    return name.istitle() and is_german_word(name.split()[0], surely=True)


def is_of_the_staff(text: str, end: int) -> bool:
    """Whether the name that ends at `end` goes on as an agent's does: "Luis from billing"."""
    return _OF_THE_STAFF.match(text, end) is not None


def answered_name(text: str, model: NameModel) -> Iterator[Mention]:
    """The name that `text` opens with, where it answers a request for one."""
    opener = _OPENER.match(text)
    span = _name_at(text, opener.end() if opener else 0, model, certain=True)
    if span and _ENDS.match(text, span[1]):
        yield Mention(*span, "speaker", sure=True)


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
