"""Zendesk tickets. The API gives a ticket, its comments and its users in separate answers."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePath
from typing import Any, NamedTuple

from evalkit.readers.base import Format, Item, Json, Record, attempt, doubted
from evalkit.readers.columns import column
from evalkit.readers.formats.chats import chat_messages, is_chat
from evalkit.readers.formats.pieces import MISSING_PAGES, more_pages
from evalkit.readers.hints import Hints
from evalkit.readers.message_shapes import is_message
from evalkit.readers.messages import to_turns
from evalkit.readers.parsing.markup import html_text, with_attachments
from evalkit.readers.scratch import Groups
from evalkit.readers.shapes import dig, filled, first, listed, objects
from evalkit.readers.source import Origin
from evalkit.readers.speakers import role_of
from evalkit.text.plain import as_text, plain
from evalkit.transcript import Role, Transcript

_MARKS = frozenset(
    (*("ticket", "tickets", "requester", "requester_id", "users", "role", "author_id", "value"),
     *("comments", "audits", "events", "child_events", "ticket_events"))
)  # fmt: skip
"""Every record of Zendesk's has one of these keys."""
_USER_ROLES = {"end-user": "customer", "agent": "agent", "admin": "agent"}
_AUTOMATION = "-1"


class _Page(NamedTuple):
    """Comments, with the id of their ticket where the record says it."""

    place: str
    file: str
    ticket: str
    comments: list[Json]
    more: bool = False
    """Another page follows."""


def is_zendesk(value: Json, hints: Hints) -> bool:
    return any(_contents(Record("", value, Origin("", hints))))


def _contents(record: Record) -> tuple[list[Json], list[Json], list[_Page]]:
    """The tickets, users and pages of comments in a record."""
    place, value, origin = record
    # With a chat, it is someone else's record of a ticket.
    if _MARKS.isdisjoint(value) or column("chat", tuple(value), origin.hints):
        return [], [], []
    inner = [value, value.get("ticket"), *listed(value.get("tickets"))]
    tickets = [ticket for ticket in objects(inner) if _is_ticket(ticket)]
    users = [u for u in objects([value, *listed(value.get("users"))]) if _is_user(u)]
    return tickets, users, list(_pages(place, origin.name, value, tickets))


class Zendesk:
    def __init__(self) -> None:
        self._hints = Hints()
        self._users: dict[str, Json] = {}
        self._loose: list[_Page] = []
        self._files: dict[str, list[str]] = {}
        self._origins: dict[str, Origin] = {}

    @cached_property
    def _tickets(self) -> Groups:
        """By id: each ticket as a record, and its pages of comments."""
        return Groups()

    def takes(self, record: Record) -> bool:
        place, _, origin = record
        tickets, users, pages = _contents(record)
        if not (tickets or users or pages):
            return False
        self._hints = origin.hints
        self._origins.setdefault(origin.name, origin)
        for ticket in tickets:
            users += objects([ticket.get(key) for key in ("requester", "submitter", "assignee")])
            self._tickets.add(as_text(ticket["id"]), (place, origin.name, plain(ticket)))
            self._files.setdefault(origin.name, []).append(as_text(ticket["id"]))
        for user in users:
            self._users[as_text(user.get("id"))] = {key: user.get(key) for key in ("name", "role")}
        for page in pages:
            if page.ticket:
                self._tickets.add(page.ticket, page)
            else:
                self._loose.append(page)
        return True

    def transcripts(self) -> Iterator[tuple[Item, Origin]]:
        by_name = {_name(file): ids for file, ids in self._files.items()}
        for page in self._loose:
            self._tickets.add(self._ticket_of(page, by_name), page)
        for name, found in self._tickets:
            tickets = [item for item in found if not isinstance(item, _Page)]
            place, file, *_ = (tickets or found)[-1]
            pages = [page for page in found if isinstance(page, _Page)]
            comments = [comment for page in pages for comment in page.comments]
            origin = self._origins[file]
            origin.format = Format.ZENDESK
            ticket = tickets[-1][2] if tickets else {}
            item = attempt(place, self._transcript, name, ticket, comments, origin)
            if pages and all(page.more for page in pages) and isinstance(item, Transcript):
                item = doubted(item, f"{place}, ticket {name}", MISSING_PAGES)
            yield item, origin

    def _ticket_of(self, page: _Page, by_name: dict[PurePath, list[str]]) -> str:
        """A page of comments does not name its ticket, so the names of the files must."""
        if len(ids := by_name.get(_name(page.file), [])) == 1:
            return ids[0]
        path = PurePath(page.file)
        numbers = re.findall(r"\d+", path.name) or re.findall(r"^\d+$", path.parent.name)
        if numbers and self._tickets.get(numbers[0]):
            return str(numbers[0])
        ids = next(iter(self._files.values()), [])
        one_file = self._loose[0].file == self._loose[-1].file
        if one_file and len(self._files) == len(ids) == 1:
            return ids[0]
        return Origin(page.file).stem or page.place

    def _transcript(
        self, name: str, ticket: Json, comments: list[Json], origin: Origin
    ) -> Transcript:
        requester = as_text(first(ticket, "requester_id", "requester.id"))
        if not comments:
            fix = "give the file of its comments too, named after the ticket's file or its id"
            origin.warn("comments", f"ticket {name} has only its description; {fix}")
            opening = {"body": ticket.get("description"), "created_at": ticket.get("created_at")}
            comments = [opening | {"author_id": requester}]
        elif not ticket:
            fix = "give the ticket's file too, or the agents' ids with --agent"
            origin.warn(
                "ticket", f"these comments come without their ticket and its requester; {fix}"
            )
        once = {as_text(c.get("id") or f"#{i}"): c for i, c in enumerate(comments)}.values()
        ordered = sorted(once, key=lambda comment: as_text(comment.get("created_at")))
        chatted = any(map(_history, ordered))
        messages = []
        for comment in ordered:
            message = self._message(comment, ticket, requester)
            is_transcript = dig(comment, "via.channel") == "chat_transcript"
            if history := _history(comment):
                messages += history
            elif chatted and (is_transcript or message["content"].startswith("Conversation with ")):
                origin.account.left_out["a comment that stands for a chat"] += 1
            elif is_transcript:
                messages += self._chat(message, requester, origin)
            elif message["content"]:
                messages.append(message)
        turns = to_turns(messages, origin)
        if not turns:
            raise ValueError(f"ticket {name} has no text")
        assignee = as_text(first(ticket, "assignee_id", "assignee.id"))
        metadata = filled(
            **{key: ticket.get(key) for key in ("subject", "status", "priority", "type", "tags")},
            channel=dig(ticket, "via.channel"),
            agent=dig(self._users.get(assignee), "name") or assignee,
            team=first(ticket, "group.name", "group_id"),
            rating=dig(ticket, "satisfaction_rating.score"),
        )
        return Transcript(id=name, turns=turns, metadata=metadata)

    def _chat(self, message: Json, requester: str, origin: Origin) -> list[Json]:
        """A live chat arrives as one comment. Its clocks have no date or zone, unlike the rest."""
        if not is_chat(text := message["content"], origin.hints, expected=True):
            return [message]
        roles = {name: role for name, role in self._agents.items() if name in text}
        if name := dig(self._users.get(requester), "name"):
            roles[name] = "customer"
        said, _ = chat_messages(text, origin.knowing(roles))
        return [{key: line[key] for key in ("role", "speaker", "text")} for line in said]

    @cached_property
    def _agents(self) -> dict[str, Role]:
        """The agents by name, as a chat has them."""
        staff = (u for u in self._users.values() if u["role"] in ("agent", "admin") and u["name"])
        return {as_text(user["name"]): "agent" for user in staff}

    def _message(self, comment: Json, ticket: Json, requester: str) -> Json:
        author = as_text(first(comment, "author_id", "author.id"))
        user = self._users.get(author, {})
        copied = _ids(ticket, "email_cc_ids", "collaborator_ids")
        copied -= _ids(ticket, "follower_ids", "assignee_id")
        role: Any = _USER_ROLES.get(as_text(user.get("role")))
        if comment.get("public") is False:
            role = "note"
        elif author == _AUTOMATION:
            role = "system"
        elif requester:
            role = "customer" if author == requester else role
            role = role or ("customer" if author in copied else "agent")
        text = first(comment, "body", "plain_body", "data.transcription_text")
        files = [file.get("file_name") for file in objects(comment.get("attachments"))]
        text = as_text(text) or html_text(as_text(comment.get("html_body")))
        return {
            "role": role or role_of(author, self._hints) or "unknown",
            "speaker": user.get("name") or author,
            "content": with_attachments(text.strip(), files),
            "time": comment.get("created_at"),
        }


def _history(event: Json) -> list[Json]:
    """The messages of a live chat, which an audit keeps in one event."""
    return [
        filled(
            role=_USER_ROLES.get(as_text(line.get("actor_type")), "system"),
            speaker=line.get("actor_name"),
            content=line.get("message") or with_attachments("", [line.get("filename")]),
            time=line.get("timestamp"),
        )
        for line in objects(dig(event, "value.history"))
        if line.get("message") or line.get("filename")
    ]


def _ids(ticket: Json, *keys: str) -> set[str]:
    return {as_text(user) for key in keys for user in listed(ticket.get(key))}


def _is_ticket(value: Json) -> bool:
    asked = "requester_id" in value or isinstance(value.get("requester"), dict)
    return asked and "id" in value and bool(value.keys() & {"description", "subject", "comments"})


def _is_user(value: Json) -> bool:
    person = as_text(value.get("role")) in _USER_ROLES and {"id", "name"} <= value.keys()
    return person and not column("text", tuple(value), Hints()) and not is_message(value)


def _is_comment(value: Json) -> bool:
    said = value.keys() & {"body", "html_body", "plain_body", "data"}
    return bool(said) and "author_id" in value and bool(value.keys() & {"public", "audit_id"})


def _pages(place: str, file: str, value: Json, tickets: list[Json]) -> Iterator[_Page]:
    """Comments in a ticket, beside it, alone, or among the events of its audits."""
    link = re.search(
        r"/tickets/(\d+)/", as_text(first(value, "next_page", "links.next", "links.prev"))
    )
    # The next page of a list of tickets holds other tickets.
    more = bool(value.keys() & {"comments", "audits"} and more_pages(value))
    own = as_text(tickets[0]["id"]) if len(tickets) == 1 else link[1] if link else ""
    holders = [(as_text(t["id"]), t) for t in tickets if t is not value] + [(own, value)]
    holders += [("", audit) for audit in objects(first(value, "audits", "ticket_events"))]
    for ticket, holder in holders:
        found = first(holder, "comments.comments", "comments", "events", "child_events") or [holder]
        stamp = filled(created_at=holder.get("created_at"))
        comments = [stamp | c for c in objects(found) if _is_comment(c) or _history(c)]
        if comments:
            ticket = as_text(first(holder, "ticket_id") or comments[0].get("ticket_id") or ticket)
            yield _Page(place, file, ticket, plain(comments), more)


def _name(file: str) -> PurePath:
    """The same for `ticket_7.json` and `ticket_7_comments.json`."""
    path = PurePath(file)
    return path.parent / re.sub(r"(?i)tickets?|comments?|[\W_]+|json|gz", "", path.name)
