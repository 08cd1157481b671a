"""Each database that can hold the log, with a way in that goes round Remit."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.programs import lacking
from tests.support.runners import eventually

PASSWORD = "c0rrect-h0rse"
_NUMBERS = count()


class PostgresServer:
    """A throw-away server on a socket of its own. Its collation is not byte order, as most servers' is not."""

    def __init__(self, programs):
        self._programs = programs
        self._user = "postgres" if os.getuid() == 0 else None
        self.folder = Path(tempfile.mkdtemp(prefix="remit-pg-", dir="/tmp"))  # A socket's path must be short.
        (self.folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "-D", "data", "-U", "owner", "-A", "password", "--pwfile=password", "-E", "UTF8", "-N")
        settings = f"listen_addresses = ''\nunix_socket_directories = '{self.folder}'\nport = 5432\nfsync = off\n"
        with (self.folder / "data" / "postgresql.conf").open("a") as file:
            file.write(settings)
        self.start()

    def url(self, database, password=PASSWORD):
        return f"postgresql://owner:{password}@{quote(str(self.folder), safe='')}:5432/{database}"

    def create(self, options="TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"):
        name = f"remit_{next(_NUMBERS)}"
        Postgres(self.url("postgres")).sql(f"CREATE DATABASE {name} {options}")
        return Postgres(self.url(name), name)

    def start(self):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "start")

    def stop(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    @contextmanager
    def stopped(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    @contextmanager
    def pooled(self, database):
        """The database's URL through pgbouncer, in transaction mode and otherwise as it comes."""
        if (program := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")) is None:
            lacking("pgbouncer is not installed")
        (self.folder / "users").write_text(f'"owner" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host={self.folder}\n"
            f"[pgbouncer]\nunix_socket_dir = {self.folder}\nauth_file = users\npool_mode = transaction\n"
        )
        with subprocess.Popen([program, "-q", "pgbouncer.ini"], cwd=self.folder, user=self._user) as pooler:
            try:
                eventually((self.folder / ".s.PGSQL.6432").exists)
                yield database.url.replace(":5432", ":6432")
            finally:
                pooler.terminate()

    def _run(self, program, *arguments):
        environment = {"LC_ALL": "C", "PATH": os.defpath}
        command = [self._programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()


@dataclass
class Postgres:
    url: str
    name: str = "postgres"

    def sql(self, statement, *parameters):
        import psycopg

        with psycopg.connect(self.url, autocommit=True) as connection:
            cursor = connection.execute(statement.replace("?", "%s").replace("rowid", "notification_id"), parameters)
            return cursor.fetchall() if cursor.description else []

    def format(self):
        return self.sql("SELECT max(format) FROM remit_format")[0][0]

    def set_format(self, number):
        self.sql("UPDATE remit_format SET format = ?", number)


@dataclass
class SQLite:
    file: Path
    url = ""

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(self.file, isolation_level=None)) as connection:
            return connection.execute(statement, parameters).fetchall()

    def format(self):
        return self.sql("PRAGMA user_version")[0][0]

    def set_format(self, number):
        self.sql(f"PRAGMA user_version = {number}")


def _programs():
    """Debian keeps the server's programs off the PATH."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(program).resolve().parent for program in found if program), None)


@pytest.fixture(scope="session")
def postgres_server():
    try:
        import psycopg  # noqa: F401
    except ImportError:
        lacking("PostgreSQL: the `postgres` extra is not installed")
    if (programs := _programs()) is None:
        lacking("PostgreSQL: no server is installed (initdb was not found)")
    server = PostgresServer(programs)
    yield server
    server.stop()
    shutil.rmtree(server.folder)


@pytest.fixture
def postgres(postgres_server, home, monkeypatch):
    """Remit runs on a new PostgreSQL database."""
    database = postgres_server.create()
    monkeypatch.setenv("REMIT_DATABASE_URL", database.url)
    yield database
    Postgres(postgres_server.url("postgres")).sql(f"DROP DATABASE {database.name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, home):
    """Runs a test on each database. Ask for it before `app`."""
    return request.getfixturevalue("postgres") if request.param == "postgres" else SQLite(home / "log.sqlite")
