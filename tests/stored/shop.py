"""The shop whose databases are stored here: its sources, and how to load and compare them."""

import json
import re
from urllib.parse import urlsplit

import pytest

from tools.harness.janitor import janitor
from tools.harness.postgres import client_program
from tools.harness.processes import Process, program
from tools.harness.sql import query

COLUMNS = (
    'columns = {id = "id", type = "type", key = "owner", payload = "body", processed_at = "sent"}'
)
# For each source, its settings and the name of its destination. Three of them share a name.
SOURCES = {
    "log": ("", "events"),
    "polled": (f'table = "polled_rows"\nid_prefix = "polled"\n{COLUMNS}', "events"),
    "streamed": (
        f'table = "streamed_rows"\nid_prefix = "streamed"\nmode = "wal"\n{COLUMNS}',
        "events",
    ),
    "log_wal": ('mode = "wal"', "stream"),
}


def kind_of(url):
    return url.partition(":")[0]


def sql(url, statement):
    """Write Postrider's tables as `postrider.NAME`."""
    on_postgres = kind_of(url) == "postgresql"
    return query(url, statement if on_postgres else statement.replace("postrider.", "postrider_"))


def postrider(url, *arguments):
    return Process(program("postrider"), *arguments, "--db", url).check()


def report(url, *arguments):
    return json.loads(postrider(url, *arguments, "--json"))


def config_flag(url, source, to, more=""):
    settings, destination = SOURCES[source]
    path = janitor.folder("stored") / "postrider.toml"
    path.write_text(f"""
        [sources.{source}]
        url = "{url}"
        {settings}
        [destinations.{destination}]
        url = "{to}"
        {more}""")
    return f"--config={path}"


def definitions(url):
    """Postrider's schema, in a form that two databases can be compared by."""
    if kind_of(url) == "sqlite":
        rows = query(url, "SELECT sql FROM sqlite_master WHERE tbl_name LIKE 'postrider%'")
        return {re.sub(r"--.*|\s", "", text or "") for (text,) in rows}
    if kind_of(url) == "postgresql":
        dump = Process(client_program("pg_dump"), "--schema-only", "--schema=postrider", url)
        return {line for line in dump.check().splitlines() if not line.startswith("\\")}
    texts = [
        query(url, f"SHOW CREATE TABLE {name}")[0][1]
        for (name,) in query(url, "SHOW TABLES LIKE 'postrider%'")
    ]
    procedures = """SELECT concat_ws(' ', routine_name, routine_comment, sql_mode)
        FROM information_schema.routines WHERE routine_schema = DATABASE()"""
    texts += [text for (text,) in query(url, procedures)]
    # An upgrade changes the default of seq only if it can do so without waiting.
    seq_default = r"""(?<="seq" bigint)(?=.*INVISIBLE)(.*?) DEFAULT (?:NULL|'?0'?)"""
    # That change makes MySQL label the id's pattern with its column's character set.
    texts = [text.replace("_ascii'^", "_utf8mb4'^") for text in texts]
    own = rf".{urlsplit(url).path[1:]}.\.| AUTO_INCREMENT=\d+"
    return {re.sub(seq_default, r"\1", re.sub(own, "", one)) for one in texts}


def tables_of(url):
    if kind_of(url) == "postgresql":
        names = "SELECT 'postrider.' || tablename FROM pg_tables WHERE schemaname = 'postrider'"
    elif kind_of(url) == "mysql":
        names = "SHOW FULL TABLES WHERE table_type = 'BASE TABLE'"
    else:
        names = "SELECT name FROM sqlite_master WHERE type = 'table' AND name LIKE 'postrider%'"
    return [row[0] for row in query(url, names)]


def script_for(url, *flags):
    return postrider(url, "migrate", "--print", *flags)


def statements_in(script):
    """Splits a script for MySQL or SQLite as the manual says."""
    return script.split(";\n")[:-1]


def only_on(*kinds):
    return pytest.mark.parametrize("database_url", kinds, indirect=True)


def check_delivers(url):
    id = postrider(url, "enqueue", "--type=Probe", "{}").strip()
    flags = ("--name=probe", "--types=Probe", "--start=oldest", "--until-idle")
    assert id in postrider(url, "relay", "--to=stdout:", *flags)
