"""No statement walks a table of MariaDB, MySQL or SQLite because its statistics are out of date."""

import pytest

from tests.plans.databases import MySQL, SQLite
from tests.plans.statements import samples
from tests.plans.tables import OWN, ROWS, SMALL, fill

# A walk through a table this small can be the plan under all statistics, and so look even.
NARROW = (
    "log/messages",
    "ledger/count_unread",
    "ledger/is_idle",
    "ledger/remove_dropped",
    "ledger/remove_sick_routes",
    "pruning/count_attempts",
    "pruning/first_from",
    "reports/backlog",
    "reports/line_head",
)


@pytest.mark.adapters
@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("kind", ["mysql", "sqlite"])
def test_statements_read_as_much_whatever_the_statistics(kind, request, start, cleanup):
    url = request.getfixturevalue(f"{kind}_url")
    start("postrider", "migrate", "--db", url).check()
    database = {"mysql": MySQL, "sqlite": SQLite}[kind](url)
    cleanup.callback(database.connection.close)
    fill(database, SMALL, range(1, 2))
    fill(database, OWN, range(1, 3))
    database.analyze()
    fill(database, OWN, range(3, ROWS + 1))

    statements = dict(samples(kind))
    works = {name: {} for name in statements}
    for state in database.states_of_statistics():
        for name, work in works.items():
            work[state] = database.work_of(statements[name])

    measured = {name: work for name, work in works.items() if None not in work.values()}
    assert len(measured) > 0.9 * len(works), sorted(works.keys() - measured.keys())
    uneven = [
        f"{name}: {work}"
        for name, work in measured.items()
        if max(rows for state, rows in work.items() if state != "only to compare with")
        > 1.5 * min(work.values()) + ROWS / 5
    ]
    assert not uneven, "\n".join(["Name the index in these statements:", *uneven])
    for name in NARROW:
        assert 0 < min(measured[name].values()) < ROWS / 2, name
