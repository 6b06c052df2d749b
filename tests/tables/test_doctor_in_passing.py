"""What lasts only a moment does not mislead `doctor`."""

import contextlib

from tests.tables.test_marking import COLUMNS, MARKED, OBSTACLES
from tools.harness.sql import connect


def test_a_row_that_is_locked_at_first_is_tried_too(postgres_shop):
    _, obstacle, cause = OBSTACLES["postgres"]["undo"]
    table = postgres_shop.table(COLUMNS).configure(MARKED)
    table.insert(payload="odd")
    table.insert(payload="free")
    table.sql(obstacle)
    with contextlib.closing(connect(table.url)) as holder:
        holder.execute("BEGIN")
        lock = f"SELECT pg_backend_pid() FROM {table.name} WHERE payload = 'odd' FOR UPDATE"
        [(pid,)] = holder.execute(lock).fetchall()
        # So the lock ends just after the first trial has passed over it.
        table.sql(f"""
            CREATE FUNCTION unlock() RETURNS trigger LANGUAGE plpgsql AS
              $$ BEGIN PERFORM pg_terminate_backend({pid}, 60000); RETURN NULL; END $$;
            CREATE TRIGGER unlock AFTER UPDATE ON TABLE_NAME FOR EACH ROW
              WHEN (OLD.payload = 'free') EXECUTE FUNCTION unlock()""")

        assert cause in table.findings("marking")[0]["summary"]
