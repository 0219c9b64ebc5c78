"""Replies on disk, shared by threads and processes."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from tomworld.errors import ModelError
from tomworld.models.protocol import Reply

# The format's version is in the name, so that two releases can share a folder.
FILE_NAME = "replies-v1.sqlite"


def cache_key(identity: object) -> str:
    return sha256(json.dumps(identity, default=dict).encode()).hexdigest()


class ReplyCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, key: str) -> Reply | None:
        with self._database() as database:
            row = database.execute("SELECT reply FROM replies WHERE key = ?", (key,)).fetchone()
            return Reply(**json.loads(row[0])) if row else None

    def put(self, key: str, reply: Reply) -> None:
        stored = asdict(reply)
        if not reply.refusal:
            del stored["refusal"]  # So that release 0.1.0 can still read the row.
        with self._database() as database:
            row = (key, json.dumps(stored))
            database.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", row)

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
                self._connection = None

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock:
                self._connection = self._connection or self._connect()
                yield self._connection
        except (sqlite3.OperationalError, OSError) as error:
            raise ModelError(
                f"Cannot use the reply cache {self._path}: {error}. "
                "Set TOMWORLD_CACHE_DIR to a folder that can be written and has room"
            ) from error
        except (sqlite3.DatabaseError, ValueError, TypeError) as error:
            raise ModelError(
                f"The reply cache {self._path} is damaged ({error}). Delete it to start a new one"
            ) from error

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # SQLite does not wait for another process that is switching the journal mode.
        with FileLock(self._path.with_suffix(".lock")):
            database = sqlite3.connect(
                self._path, timeout=60, isolation_level=None, check_same_thread=False
            )
            database.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
                "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)"
            )
        return database
