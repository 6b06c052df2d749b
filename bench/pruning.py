"""How much WAL it takes to prune a message."""

import contextlib
import time

from bench.programs import config_for, postrider
from bench.report import print_table
from bench.stage import Stage
from bench.usage import wal_bytes
from bench.workload import LOG
from tools.harness.sql import connect

# Parts of an SQL literal, of 256 bytes in all. Rows that are all alike would flatter compression.
ORDER = (
    """{"order":"' || gen_random_uuid() || '","customer":"' || gen_random_uuid() || '","""
    """"currency":"EUR","total":' || 10000 + (random() * 89999)::int || ',"status":"placed","""
    """"lines":[{"product":"' || gen_random_uuid() || '","quantity":1,"gift_wrap":false}]}"""
)
NOISE = "".join(["' || md5(random()::text) || '"] * 8)


def wal_of_pruning(
    stage: Stage, messages: int, payload: str = ORDER, may_compress: bool = True
) -> float:
    """With the vacuum that follows, and after a checkpoint, which makes it log whole pages."""
    with stage.database() as url, contextlib.closing(connect(url)) as db:
        postrider("migrate", "--db", url)
        LOG.fill(url, messages, payload=payload)
        settings = ("stdout:", 'retention = "1s"', 'start = "now"')
        config = config_for(url, *settings)
        postrider("migrate", "--config", config)
        if not may_compress:
            role = url.rpartition("/")[2]
            db.execute(f"CREATE ROLE {role} LOGIN")
            postrider("migrate", "--db", url, "--grant", f"relay={role}")
            config = config_for(url.replace("postgres@", f"{role}@"), *settings)
        before = wal_bytes(db)
        while db.execute("SELECT FROM postrider.messages LIMIT 1").fetchall():
            time.sleep(0.1)
            postrider("prune", "--config", config)
        db.execute("VACUUM postrider.messages")
        return (wal_bytes(db) - before) / messages


def wal_sizes(stage: Stage) -> None:
    messages = stage.scaled(100_000)
    sizes = {
        "orders in JSON": wal_of_pruning(stage, messages),
        "random hexadecimal digits": wal_of_pruning(stage, messages, NOISE),
        "orders, by a role that may not compress": wal_of_pruning(stage, messages, ORDER, False),
    }
    print_table(("", "WAL bytes a message"), ((name, f"{n:.0f}") for name, n in sizes.items()))
