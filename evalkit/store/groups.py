"""A run's topics and causes, and each result's signs."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import fields
from operator import attrgetter

from evalkit.grouping.model import Group, Kind, Sign
from evalkit.store.runs import SHOWN, Key, RunStore

_FIELDS = [field.name for field in fields(Sign)]
_row = attrgetter(*_FIELDS)


def groups(store: RunStore) -> list[Group]:
    rows = store.read(
        "SELECT key, kind, among, centre, ifnull(name, ''), id, fix, named_by, new "
        "FROM groups LEFT JOIN group_names USING (key) ORDER BY groups.rowid"
    )
    return [Group(*row[:-1], new=bool(row[-1])) for row in rows]  # type: ignore[misc]


def unread(store: RunStore, also: Iterable[str]) -> list[Key]:
    """The keys of the shown results that have no signs yet, or one of the ids in `also`."""
    return store.read(
        f"SELECT key, settled FROM members JOIN results USING (key) WHERE scoring = {SHOWN} AND ("
        "key NOT IN (SELECT result FROM signs) OR members.id IN (SELECT value FROM json_each(?))"
        ") ORDER BY position",
        json.dumps(list(also)),
    )


def signs(store: RunStore, kind: Kind) -> list[Sign]:
    """Those of the shown results, in input order."""
    rows = store.read(
        "SELECT signs.* FROM members JOIN signs ON result = key "
        f"WHERE scoring = {SHOWN} AND kind = ? ORDER BY position",
        kind,
    )
    return [Sign(*row) for row in rows]


def signs_of(store: RunStore, results: Sequence[str]) -> dict[str, list[Sign]]:
    query = "SELECT * FROM signs WHERE result IN (SELECT value FROM json_each(?))"
    found = defaultdict(list)
    for row in store.read(query, json.dumps(results)):
        found[row[0]].append(Sign(*row))
    return found


def add_signs(store: RunStore, new: Sequence[Sign]) -> None:
    """Save signs, in place of their results' earlier ones."""
    with store.writing() as sql:
        sql.executemany("DELETE FROM signs WHERE result = ?", {(sign.result,) for sign in new})
        sql.executemany(
            f"INSERT INTO signs VALUES ({', '.join('?' * len(_FIELDS))})", map(_row, new)
        )


def save(store: RunStore, found: Sequence[Group], moved: Iterable[Sign] = ()) -> None:
    """Save all groups, and the places of the signs that `moved`."""
    with store.writing() as sql:
        sql.execute("DELETE FROM groups")
        sql.execute("DELETE FROM group_names")
        sql.executemany(
            "INSERT INTO groups VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(g.key, g.kind, g.check, g.centre, g.fix, g.named_by, g.new) for g in found],
        )
        names = [(group.key, group.source, group.name) for group in found if group.name]
        sql.executemany("INSERT INTO group_names VALUES (?, ?, ?)", names)
        sql.executemany(
            "UPDATE signs SET group_key = ?, fit = ? WHERE result = ? AND kind = ?",
            ((sign.group_key, sign.fit, sign.result, sign.kind) for sign in moved),
        )


def unname(store: RunStore, ids: Sequence[str]) -> bool:
    """Drop what a model wrote on the groups of these transcripts, since it may quote them.

    Says whether there was any.
    """
    named = (
        "SELECT key FROM groups WHERE named_by NOT NULL AND key IN "
        "(SELECT group_key FROM signs WHERE id IN (SELECT value FROM json_each(?)))"
    )
    given = (json.dumps(list(ids)),)
    with store.writing() as sql:
        sql.execute(f"DELETE FROM group_names WHERE key IN ({named})", given)
        query = f"UPDATE groups SET fix = NULL, named_by = NULL WHERE key IN ({named})"
        return bool(sql.execute(query, given).rowcount)
