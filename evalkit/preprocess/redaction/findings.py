"""What a transcript tells of people, addresses, secrets and phones, and where else these stand.

A value that is recognised once is masked everywhere, so that a tool call agrees with the chat.
"""

import json
import re
from collections.abc import Collection, Iterator

from evalkit.preprocess.redaction import answers, credentials, identifiers, phones
from evalkit.preprocess.redaction.addresses import address_key, find_addresses
from evalkit.preprocess.redaction.answered_addresses import answered_addresses
from evalkit.preprocess.redaction.answered_names import answered_names
from evalkit.preprocess.redaction.birth_dates import BirthDates
from evalkit.preprocess.redaction.chinese_names import chinese_names, simplified
from evalkit.preprocess.redaction.common_words import is_carrier
from evalkit.preprocess.redaction.cued_names import answered_name, cued_names, is_of_the_staff
from evalkit.preprocess.redaction.emails import spelled_emails
from evalkit.preprocess.redaction.masks import BLANK, Hit, blank, blanked
from evalkit.preprocess.redaction.ner import name_model
from evalkit.preprocess.redaction.people import HAN, Mention, People
from evalkit.preprocess.redaction.places import Places
from evalkit.preprocess.redaction.record import Leaf, is_json, leaves, meaning
from evalkit.preprocess.redaction.requests import Requests
from evalkit.preprocess.redaction.rest_of_name import rest_of_name
from evalkit.preprocess.redaction.tagged_names import tagged_names
from evalkit.text.personal import phone_key, unescaped
from evalkit.text.widths import narrow
from evalkit.transcript import SPOKEN, Transcript

_NO_PERSON = re.compile(
    r"(?i)\b(?:spk|ch|channel|participant|end|web)(?![a-z])"
    r"|客户|顾客|用户|访客|游客|买家|客服|[坐座]席|系统|匿名|说话人|未知|机器人"
)
_NAME_LIKE = re.compile(r"@?(?:[^\W\d]|[ .,'·-]){1,60}\d{0,4}")
_NOT_GIVEN = re.compile(r"(?i)none|null|n/a|unknown|true|false|yes|required|[\W_x]*")


class Findings:
    """The personal values of one transcript. `keep` holds what the rubric spells out."""

    def __init__(self, keep: Collection[str]) -> None:
        self.phones: set[str] = set()
        """The keys of the numbers that are known to be phones."""
        self._keep, self._spelled = keep, simplified(narrow("\n".join(keep)))
        self._model = name_model()
        self._people = People(self._model.is_ordinary)
        self._births = BirthDates()
        self._values: dict[str, tuple[str, str]] = {}
        """Addresses in lower case and secrets as written, each with its kind and key."""
        self._towns: set[str] = set()
        """Masked as a field of their own, but not in "a flight to Denver"."""

    def read(self, transcript: Transcript) -> None:
        """Learn from all of `transcript`: first from its record, then from what is said."""
        prose: list[tuple[str, str, set[str]]] = []
        data = [transcript.metadata, transcript.state, transcript.expected, transcript.context]
        for turn in transcript.turns:
            if turn.speaker and turn.role in SPOKEN:
                self._read_field(
                    Leaf(turn.speaker, "agent" if turn.role == "agent" else "user name")
                )
        fields = [*data, *([t.arguments, t.text if is_json(t) else None] for t in transcript.turns)]
        for leaf in dict.fromkeys(leaves(fields)):
            if text := self._read_field(leaf):
                prose.append((text, "", set()))
        prose[:0] = self._read_turns(transcript)
        texts = []
        for text, _, asked in prose:
            self._births.read(text, "birth" in asked)
            text = self._without_identifiers(self._without_emails(text, "email" in asked), asked)
            texts.append(self._without_addresses(text, asked))
        named: list[tuple[str, str, Mention]] = []
        for text, (_, role, asked), tagged in zip(
            texts, prose, tagged_names(texts, self._model), strict=True
        ):
            self._add_secrets(answers.told_secrets(text, self._model.is_ordinary))
            mentions = [*cued_names(text, self._model), *chinese_names(text, "name" in asked)]
            if "name" in asked:
                mentions += [*answered_names(text, self._model), *answered_name(text, self._model)]
            # The model takes "Jonas von Funkwelle" for one name.
            own = {each.start for each in mentions if (role, each.who) in _AGENTS}
            for each in [*mentions, *(each for each in tagged if each.start not in own)]:
                is_staff = role == "agent" and is_of_the_staff(text, each.end)
                mention = each._replace(who="staff") if is_staff else each
                named.append((text[each.start : each.end], role, mention))
        self._add_people(named)
        for text in texts:
            for start, end, *_ in list(self._people.hits(text)):
                if (whole := rest_of_name(text, start, end, self._model)) > end:
                    self._people.add(text[start:whole], sure=False)

    def hits(self, text: str) -> list[Hit]:
        """Where the values that are known stand in `text`, in order and without overlaps."""
        plain, offsets = unescaped(text)
        plain = _searchable(plain)
        found = [*self._value_hits(plain), *self._people.hits(plain), *self._births.hits(plain)]
        for number in phones.phone_numbers(plain) if self.phones else ():
            if (key := phone_key(number[0])) in self.phones:
                found.append(Hit(*number.span(), "phone", key))
        hits, reach = [], 0
        for hit in sorted(found, key=lambda hit: (hit.start, -hit.end)):
            if hit.start >= reach:
                hits.append(hit._replace(start=offsets[hit.start], end=offsets[hit.end]))
                reach = hit.end
        return hits

    def _read_field(self, leaf: Leaf) -> str:
        """Learn what the key says of a value. Gives the value back if it is to be read as prose."""
        text = _searchable(unescaped(str(leaf.value))[0]).strip()
        kind, name = meaning(leaf.key, leaf.parent), text.replace(BLANK, "").strip(" <>()")
        text = self._without_emails(text, is_answer="mail" in leaf.key.lower())
        if kind == "label" or _NOT_GIVEN.fullmatch(text):
            return ""
        if kind == "agent" and len(name) < 60:
            self._people.add_agent(_NO_PERSON.sub("", name))
            return ""
        if kind == "phone" and self._add_phones(text):
            return ""
        if kind == "secret" and BLANK not in text and 2 < len(text) < 200:
            self._add_secrets(iter([text]))
        elif kind == "birth":
            self._births.read(text, asked=True)
        elif kind == "document" and BLANK not in text and re.search(r"\d{3}", text):
            self._add_identifier(kind, text)
        elif kind == "town" and BLANK not in text and len(text) > 2:
            self._towns.add(text)
        elif (
            kind == "street" and BLANK not in text and re.search(rf"\w \w|[{HAN}]|stra|str\.", text)
        ):
            street = next((street for _, street in find_addresses(text)), text)
            self._add_address(text, street)
        elif kind in ("name", "party") and _NAME_LIKE.fullmatch(name):
            is_word = all(map(self._model.is_ordinary, name.split())) and " " not in name
            if kind == "name" or not (is_word or name.isupper() or re.search(f"[{HAN}_]", name)):
                self._people.add(_NO_PERSON.sub("", name), sure=True)
                return ""
        is_prose = re.search(rf"\s|[{HAN}]", text) or "name" in leaf.key.lower()
        return text if is_prose else ""

    def _read_turns(self, transcript: Transcript) -> Iterator[tuple[str, str, set[str]]]:
        """Learn the answers to requests. Gives each text with its role and what it was asked."""
        requests = Requests()
        for turn in transcript.turns:
            if is_json(turn) and not any(leaf.value == turn.text for leaf in leaves(turn.text)):
                continue
            text, asked = _searchable(unescaped(turn.text)[0]), set[str]()
            if turn.role in ("customer", "unknown"):
                asked = requests.open
                requests.replied(text, answered=self._read_reply(text, asked) or BLANK in text)
            if turn.role in ("agent", "unknown"):
                requests.put(text)
            yield text, turn.role, asked

    def _read_reply(self, text: str, asked: set[str]) -> bool:
        """Learn a customer's secrets and phones, and say whether there were any."""
        found = self._add_secrets(answers.codes_after_a_cue(text))
        found |= self._add_secrets(credentials.card_secrets(text))
        found |= self._add_secrets(credentials.logins(text, self._model.is_ordinary))
        if asked & {"secret", "code"}:
            found |= self._add_secrets(answers.answered_secrets(text, "secret" in asked))
        elif "mentioned" in asked and "phone" not in asked:
            found |= self._add_secrets(answers.bare_codes(text))
        if "phone" in asked:
            found |= self._add_phones(text)
        if "phone" in asked or answers.is_about_a_phone(text):
            for number in phones.spelled_phones(text):
                self._values.setdefault(number, ("phone", number))
        for number, key in phones.local_phones(text, "phone" in asked):
            if key not in self._keep and number not in self._spelled:
                self._values.setdefault(number, ("phone", key))
                self.phones.add(key)
        return found

    def _without_emails(self, text: str, is_answer: bool) -> str:
        """Learn the emails that `text` spells, and blank them."""
        hits = [
            hit
            for hit in spelled_emails(text, is_answer, self._model.is_ordinary)
            if hit.key not in self._keep and text[hit.start : hit.end] not in self._spelled
        ]
        for start, end, kind, key in hits:
            self._values.setdefault(text[start:end], (kind, key))
        return blank(text, hits)

    def _without_identifiers(self, text: str, asked: set[str]) -> str:
        """Learn the documents' numbers and user names in `text`, and blank them."""
        users = identifiers.user_names(text, "user" in asked, self._model.is_ordinary)
        numbers = identifiers.document_numbers(text, "document" in asked)
        kinds = dict.fromkeys(users, "user") | dict.fromkeys(numbers, "document")
        for value, kind in kinds.items():
            if self._add_identifier(kind, value):
                text = text.replace(value, BLANK * len(value))
        return text

    def _add_identifier(self, kind: str, value: str) -> bool:
        if value in self._spelled:
            return False
        bare = re.sub(r"[ ./-]", "", value) if kind == "document" else value
        for form in (value, bare, bare.upper(), bare.lower()):
            self._values.setdefault(form, (kind, bare.upper()))
        return True

    def _without_addresses(self, text: str, asked: set[str]) -> str:
        """Learn the addresses in `text`, and blank them: a street is named after someone."""
        found = list(find_addresses(text, "address" in asked))
        if asked & {"address", "destination"}:
            found += answered_addresses(text, found, self._model.is_ordinary)
        for hit, street in found:
            self._add_address(text[hit.start : hit.end], street)
        return blank(text, [hit for hit, _ in found])

    def _add_address(self, address: str, street: str) -> None:
        if street not in self._spelled:
            for form in (address, street):
                self._values.setdefault(form.lower(), ("address", address_key(street)))

    def _add_secrets(self, secrets: Iterator[str]) -> bool:
        found = [secret for secret in secrets if len(secret) > 2 and secret not in self._keep]
        for secret in found:
            key = re.sub(r"(?<=\d)[ -](?=\d)", "", secret)
            for form in (
                secret,
                key,
                key.rstrip("!"),
                json.dumps(secret, ensure_ascii=False)[1:-1],
            ):
                if len(form) > 2:
                    self._values.setdefault(form, ("secret", key))
        return bool(found)

    def _add_phones(self, text: str) -> bool:
        keys = {phone_key(number[0]) for number in phones.phone_numbers(text)}
        self.phones.update(key for key in keys if key not in self._keep)
        return bool(keys)

    def _add_people(self, named: list[tuple[str, str, Mention]]) -> None:
        """Agents first, then whole names before their parts, so that a part finds its owner."""
        others: dict[tuple[str, bool], None] = {}
        # "Many thanks, Helen" is to the agent, unless the agent has given another name.
        introduced = any((role, mention.who) in _AGENTS for _, role, mention in named)
        for name, role, mention in named:
            if is_carrier(name) and not mention.sure:
                continue
            addressed = (role, mention.who) == ("customer", "listener") and not introduced
            if addressed or (role, mention.who) in _AGENTS:
                self._people.add_agent(name)
            elif mention.sure or not re.search(
                rf"(?<![A-Za-z]){re.escape(name)}(?![a-z])", self._spelled
            ):
                others[name, (role, mention.who) in _CUSTOMERS] = None
        for name, sure in sorted(others, key=lambda other: (not other[1], -len(other[0]))):
            self._people.add(name, sure)

    def _value_hits(self, text: str) -> Iterator[Hit]:
        written, lower = Places(text), Places(text.lower())
        for value, (kind, key) in self._values.items():
            for start, end in (lower if kind == "address" else written).of(value):
                yield Hit(start, end, kind, key)
        for town in self._towns:
            for start, end in written.of(town):
                is_field = text[start - 1 : start] in "\"'" and text[end : end + 1] in "\"'"
                if is_field or not town.replace(" ", "").isalpha():
                    yield Hit(start, end, "address", town)


_AGENTS = {("agent", "speaker"), ("agent", "staff")}
_CUSTOMERS = {("customer", "speaker"), ("agent", "listener")}


def _searchable(text: str) -> str:
    """`text` in plain and simplified characters, with its masks blanked. Offsets stay."""
    return simplified(narrow(blanked(text)))
