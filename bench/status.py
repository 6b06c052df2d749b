"""How long the operators' commands take on a large outbox, and how fast it is pruned."""

import argparse
import contextlib
import json
import statistics
import time

from bench.drain import KEYS, PAYLOAD
from tools.harness.janitor import janitor
from tools.harness.postgres import Postgres, create_database
from tools.harness.processes import Process, program
from tools.harness.sql import connect

ROUNDS = 5
COLUMNS = "id, type, key, content_type, payload, enqueued_at, occurred_at"
LONG_AGO = "'2020-01-01T00:00:00.000000Z'"


def run(*arguments: str) -> tuple[float, str]:
    started = time.monotonic()
    output = Process(program("postrider"), *arguments).check(timeout=3600)
    return time.monotonic() - started, output


def record(url: str, **destinations: str) -> None:
    config = janitor.folder("bench") / "postrider.toml"
    tables = [
        f'destinations.{name} = {{url = "stdout:", {rest}}}' for name, rest in destinations.items()
    ]
    config.write_text("\n".join([f'sources.default.url = "{url}"', *tables]))
    run("migrate", "--config", str(config))


def fill_log(url: str, rows: int) -> None:
    """Goes round the table's triggers, which would make it take several times as long."""
    values = f"'OrderPlaced', 'order-' || n % {KEYS}, 'application/json', '{PAYLOAD}'"
    values += f", {LONG_AGO}, {LONG_AGO}"
    with contextlib.closing(connect(url)) as db:
        if not url.startswith("sqlite:"):
            db.execute("ALTER TABLE postrider.messages DISABLE TRIGGER check_message")
            db.execute(f"""INSERT INTO postrider.messages ({COLUMNS})
                SELECT lpad(to_hex(n), 32, '0')::uuid, {values}
                FROM generate_series(1, {rows}) n""")
            db.execute("ALTER TABLE postrider.messages ENABLE ALWAYS TRIGGER check_message")
            return
        triggers = db.execute(
            "SELECT name, sql FROM sqlite_master WHERE type = 'trigger'"
        ).fetchall()
        db.execute("PRAGMA journal_mode = OFF")
        db.execute("PRAGMA ignore_check_constraints = ON")
        for name, _ in triggers:
            db.execute(f"DROP TRIGGER {name}")
        db.execute(f"""INSERT INTO postrider_messages ({COLUMNS})
            WITH RECURSIVE all_of (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM all_of LIMIT {rows})
            SELECT printf('00000000-0000-0000-0000-%012x', n), {values} FROM all_of""")
        db.execute(f"UPDATE postrider_log SET last_seq = {rows}")
        for _, definition in triggers:
            db.execute(definition)
        db.execute("PRAGMA journal_mode = WAL")


def block_a_key(url: str, rows: int) -> None:
    prefix = "postrider_" if url.startswith("sqlite:") else "postrider."
    with contextlib.closing(connect(url)) as db:
        db.execute(f"""
            INSERT INTO {prefix}parked (destination, seq, lane, state, place, attempts, unanswered,
                last_error, changed_at, schema_version, {COLUMNS})
            SELECT 'stuck', seq, 0, CASE seq WHEN 1 THEN 'dead' ELSE 'blocked' END, seq, 0, false,
                CASE seq WHEN 1 THEN 'HTTP 422' END, enqueued_at, 1, {COLUMNS.replace("key", "'k'")}
            FROM {prefix}messages WHERE seq <= {rows}""")


def measure(name: str, url: str, rows: int) -> None:
    run("migrate", "--db", url)
    fill_log(url, rows)
    record(
        url, behind='start = "oldest", lanes = 4', current='start = "now"', stuck='start = "now"'
    )
    block_a_key(url, rows // 10)
    print(f"\n{name}")
    for command in ("status", "messages list", "dead list --group"):
        seconds = [run(*command.split(), "--db", url)[0] for _ in range(ROUNDS)]
        median, slowest = statistics.median(seconds), max(seconds)
        print(f"  {command:<30}{median:.2f} s (slowest {slowest:.2f} s)", flush=True)
    behind, _, stuck = json.loads(run("status", "--json", "--db", url)[1])["destinations"]
    print(f"  it says {behind['pending']:,} are pending, and {stuck['blocked']:,} blocked")

    run("destination", "remove", "behind", "--force", "--db", url)
    took, report = run("prune", "--json", "--db", url)
    if (pruned := json.loads(report)["pruned"][0]["messages"]) != rows:
        raise RuntimeError(f"{pruned} of {rows} messages were pruned")
    print(f"  {'prune':<30}{rows / took:,.0f} messages/s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench status", description=__doc__)
    parser.add_argument("--messages", type=int, default=10_000_000, help="in the log (10000000)")
    rows = parser.parse_args().messages
    with Postgres(fsync=True) as server:
        measure("PostgreSQL", create_database(server.url), rows)
    measure("SQLite", f"sqlite:{janitor.folder('bench')}/outbox.db", rows)


if __name__ == "__main__":
    main()
