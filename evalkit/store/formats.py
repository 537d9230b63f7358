"""Each kind of stored file, as the ordered steps that bring it to today's format.

A file's format version is the number of steps that it has had. To change a format, add a function
at the end of its list; never change one that was released.
"""

from sqlite3 import Connection

from evalkit.store.database import Format


def _replies(sql: Connection) -> None:
    sql.execute("CREATE TABLE replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)")
    sql.execute("CREATE TABLE subjects (id TEXT, key TEXT, PRIMARY KEY (id, key)) WITHOUT ROWID")


def _run(sql: Connection) -> None:
    for statement in (
        """CREATE TABLE scorings (
            number INTEGER PRIMARY KEY, shown INTEGER NOT NULL, setup TEXT NOT NULL,
            state TEXT NOT NULL)""",
        """CREATE TABLE members (
            scoring INTEGER, position INTEGER, id TEXT NOT NULL, key TEXT NOT NULL,
            PRIMARY KEY (scoring, position)) WITHOUT ROWID""",
        "CREATE INDEX members_by_id ON members (id, scoring)",
        # `settled`: no error and no stand-in. `replies`: how many model replies it rests on.
        """CREATE TABLE results (
            key TEXT PRIMARY KEY, id TEXT NOT NULL, settled INTEGER NOT NULL,
            replies INTEGER NOT NULL, transcript TEXT NOT NULL, report TEXT NOT NULL)""",
        # `said`: a hash of the text that the person saw.
        """CREATE TABLE labels (
            id TEXT, dimension TEXT, rater TEXT, said TEXT NOT NULL, label TEXT NOT NULL,
            PRIMARY KEY (id, dimension, rater))""",
        """CREATE TABLE overrules (
            id TEXT, kind TEXT, name TEXT, said TEXT NOT NULL, overrule TEXT NOT NULL,
            PRIMARY KEY (id, kind, name))""",
        # Files elsewhere that hold the run's words, which `forget` must reach.
        "CREATE TABLE copies (path TEXT PRIMARY KEY, kind TEXT NOT NULL, content TEXT)",
    ):
        sql.execute(statement)
    _replies(sql)


def _decisions(sql: Connection) -> None:
    """One record that only grows, in place of two tables whose rows replaced each other."""
    for statement in (
        # `given`: JSON, or NULL for a withdrawal. `reported`: the folder's reports take it in.
        """CREATE TABLE decisions (
            number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, said TEXT NOT NULL,
            kind TEXT NOT NULL, name TEXT NOT NULL, person TEXT NOT NULL, given TEXT, time TEXT,
            reported INTEGER NOT NULL DEFAULT 0)""",
        "CREATE INDEX decisions_by_place ON decisions (id, said, kind, name, person)",
        """INSERT INTO decisions (id, said, kind, name, person, given, time)
            SELECT id, said, 'label', dimension, rater, label, json_extract(label, '$.time')
            FROM labels ORDER BY rowid""",
        """INSERT INTO decisions (id, said, kind, name, person, given, time)
            SELECT id, said, kind, name, json_extract(overrule, '$.reviewer'), overrule,
                json_extract(overrule, '$.time')
            FROM overrules ORDER BY rowid""",
        "DROP TABLE labels",
        "DROP TABLE overrules",
    ):
        sql.execute(statement)


def _groups(sql: Connection) -> None:
    """Topics and causes. Whatever may quote a transcript has its `id`, by which it is erased."""
    for statement in (
        """CREATE TABLE groups (
            key TEXT PRIMARY KEY, kind TEXT NOT NULL, among TEXT NOT NULL, centre BLOB, fix TEXT,
            named_by TEXT, new INTEGER NOT NULL)""",
        "CREATE TABLE group_names (key TEXT PRIMARY KEY, id TEXT, name TEXT NOT NULL)",
        # The fields of a `Sign`, in their order.
        """CREATE TABLE signs (
            result TEXT, id TEXT NOT NULL, kind TEXT, blamed TEXT NOT NULL, way TEXT NOT NULL,
            sure REAL NOT NULL, vector BLOB, turn INTEGER, start INTEGER, quote TEXT NOT NULL,
            reasoning TEXT NOT NULL, group_key TEXT, fit REAL, PRIMARY KEY (result, kind))""",
    ):
        sql.execute(statement)


def _batches(sql: Connection) -> None:
    for statement in (
        "CREATE TABLE batches (name TEXT PRIMARY KEY, submission TEXT NOT NULL)",
        # `key`: of the reply that is wanted. `outcome`: NULL until the batch has ended.
        """CREATE TABLE batch_items (
            custom_id TEXT NOT NULL UNIQUE, batch TEXT NOT NULL, key TEXT NOT NULL,
            id TEXT NOT NULL, sent TEXT NOT NULL, outcome TEXT)""",
        "CREATE INDEX batch_items_by_key ON batch_items (key)",
        "CREATE TABLE awaited (id TEXT PRIMARY KEY, hash TEXT NOT NULL)",
    ):
        sql.execute(statement)


def _sent(sql: Connection) -> None:
    sql.execute(
        """CREATE TABLE sent (
            id TEXT, url TEXT, account TEXT, name TEXT, hash TEXT NOT NULL,
            PRIMARY KEY (id, url, account, name)) WITHOUT ROWID"""
    )


def _scales_and_owners(sql: Connection) -> None:
    for statement in (
        # `scale`: that of the dimension when the answer was given.
        "ALTER TABLE decisions ADD COLUMN scale TEXT",
        """UPDATE decisions SET scale = (
            SELECT json_extract(value, '$.scale') FROM json_each(
                (SELECT setup FROM scorings WHERE shown ORDER BY number DESC LIMIT 1),
                '$.rubric.dimensions')
            WHERE json_extract(value, '$.name') = decisions.name)
            WHERE kind IN ('label', 'dimension')""",
        # `owner`: where the run's folder was when it wrote the file.
        "ALTER TABLE copies ADD COLUMN owner TEXT",
    ):
        sql.execute(statement)


def _ledger(sql: Connection) -> None:
    sql.execute("CREATE TABLE spending (day TEXT PRIMARY KEY, usd REAL NOT NULL)")


def _shifts(sql: Connection) -> None:
    sql.execute(
        """CREATE TABLE shifts (
            number INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, shift TEXT NOT NULL)"""
    )
    _replies(sql)


RUN = Format("run", 0x45564B52, [_run, _decisions, _groups, _batches, _sent, _scales_and_owners])
CACHE = Format("reply cache", 0x45564B43, [_replies])
LEDGER = Format("spending ledger", 0x45564B53, [_ledger])
SHIFTS = Format("helpdesk store", 0x45564B48, [_shifts])
