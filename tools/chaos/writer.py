"""One writer, until it is killed: python3 -m tools.chaos.writer URL SEED RATE STARTED

All writers together commit RATE messages a second, counted from STARTED on the monotonic clock, so
they catch up after an outage.
"""

import random
import sys
import time
from typing import Any

import psycopg

KEYS = 2000
# A consumer commits each message by itself, so one queue could go no faster than the disk syncs.
QUEUES = 4
NAME = "chaos-writer"
COMMITTED = "SELECT sum(version) FROM accounts"

_BUSY_KEYS = 4
_LOCK = "SELECT key FROM accounts WHERE key = ANY (%s::integer[]) FOR UPDATE"

Connection = psycopg.Connection[Any]


def _write(connection: Connection, dice: random.Random) -> None:
    if dice.random() < 0.2:
        # Waits for the key's last transaction, and so enqueues on the heels of its commit.
        locked = connection.execute(_LOCK, [[dice.randrange(_BUSY_KEYS)]])
    else:
        wanted = dice.sample(range(KEYS), dice.choice((1, 3, 10, 40)))
        locked = connection.execute(f"{_LOCK} SKIP LOCKED", [wanted])
    keys = [key for (key,) in locked]
    copies = dice.choice((1, 1, 2, 4))
    connection.execute("SELECT change_accounts(%s, %s, %s)", [keys, copies, QUEUES])


def _linger(dice: random.Random) -> None:
    """Lets later messages commit first. Now and then, that outlasts a lease."""
    luck = dice.random()
    if luck < 0.003:
        time.sleep(dice.uniform(1, 4))
    elif luck < 0.5:
        time.sleep(dice.uniform(0, 0.03))


def _transact(connection: Connection, dice: random.Random) -> None:
    with connection.transaction(force_rollback=dice.random() < 0.1):
        _write(connection, dice)
        while dice.random() < 0.25:
            # A nested block is a savepoint.
            with connection.transaction(force_rollback=dice.random() < 0.5):
                _write(connection, dice)
                _linger(dice)
        _linger(dice)


def _keep_pace(connection: Connection, dice: random.Random, rate: float, started: float) -> None:
    while True:
        [(committed,)] = connection.execute(COMMITTED)
        if committed > rate * (time.monotonic() - started):
            time.sleep(dice.uniform(0.01, 0.05))
            continue
        try:
            _transact(connection, dice)
        except psycopg.errors.LockNotAvailable:
            continue  # A frozen or lingering writer has the key: one more rollback.


def main(url: str, seed: str, rate: str, started: str) -> None:
    dice = random.Random(seed)
    options = f"-c application_name={NAME} -c lock_timeout=100ms"
    while True:
        try:
            with psycopg.connect(url, autocommit=True, options=options) as connection:
                _keep_pace(connection, dice, float(rate), float(started))
        except psycopg.OperationalError:
            # Whether the last commit went through is on record in `committed` either way.
            time.sleep(0.1)


if __name__ == "__main__":
    main(*sys.argv[1:])
