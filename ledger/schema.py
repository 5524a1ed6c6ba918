"""The tables that hold the truth, and the migrations that bring a file to the current format."""

from sqlite_utils import Database, Migrations

from .events import APPLICATION_ID, DECISIONS, POOL, SOURCE_TEXTS

migrations = Migrations("rating-ledger")


@migrations()
def format_1(db: Database) -> None:
    columns = {"number": int, "txn": int, "recorded": int, "actor": int, "type": str, "payload": str}
    db.create_table("events", columns | {"digests": str, "hash": bytes}, pk="number", not_null=[*columns, "hash"])
    refuse = "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only: record a correction instead'); END"
    for statement in (
        "CREATE INDEX decisions ON events (number) WHERE type NOT IN ('match', 'close', 'player', 'seed', 'list')",
        """CREATE TABLE texts (
            event INTEGER NOT NULL, field TEXT NOT NULL, salt BLOB NOT NULL, text TEXT NOT NULL,
            PRIMARY KEY (event, field)
        ) WITHOUT ROWID""",
        "CREATE INDEX actors ON texts (text) WHERE field = 'actor'",
        f"CREATE TRIGGER events_never_change BEFORE UPDATE ON events {refuse}",
        f"CREATE TRIGGER events_never_go BEFORE DELETE ON events {refuse}",
        f"""CREATE TRIGGER events_come_last BEFORE INSERT ON events
            WHEN NEW.number IS NOT coalesce((SELECT max(number) FROM events), 0) + 1 {refuse}""",
        f"CREATE TRIGGER texts_never_change BEFORE UPDATE ON texts {refuse}",
        f"PRAGMA application_id = {APPLICATION_ID}",
        "PRAGMA user_version = 1",
    ):
        db.conn.execute(statement)
    db.create_view(
        "event_log",
        """SELECT number, txn, datetime(recorded / 1000000, 'unixepoch') AS recorded,
            (SELECT text FROM texts WHERE event = actor AND field = 'actor') AS actor, type, payload,
            (SELECT json_group_object(field, text) FROM texts WHERE event = number) AS texts,
            lower(hex(hash)) AS hash
        FROM events""",
    )


@migrations()
def format_2(db: Database) -> None:
    """It adds indexes and receipts: the events of format 1 keep their bytes."""
    db.conn.execute("DROP INDEX decisions")
    db.conn.execute(f"CREATE INDEX decisions ON events (number) WHERE {DECISIONS}")
    db.conn.execute(f"CREATE INDEX decisions_by_type ON events (type, {POOL}, number) WHERE {DECISIONS}")
    db.conn.execute(f"CREATE INDEX sources ON texts (text) WHERE {SOURCE_TEXTS}")
    db.conn.execute("CREATE TABLE receipts (key BLOB PRIMARY KEY, request BLOB, answer TEXT, given INTEGER)")
    db.conn.execute("CREATE INDEX receipts_by_age ON receipts (given)")
    db.conn.execute("PRAGMA user_version = 2")
