"""The tutorial, and the example that opens each guide, work when they are pasted into a shell."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.docs.pages import blocks, opening, snippets
from tools.harness.ports import LOOPBACK, free_port, is_listening
from tools.harness.postgres import create_database, drop_database
from tools.harness.processes import BUILD_DIR, ROOT, Process
from tools.harness.queues import Queue
from tools.harness.sql import query

END_OF_STEP = "--- end of step ---"
SHOP = "postgresql://localhost/shop"
A_MESSAGE = """
postrider migrate --db sqlite:shop.db
postrider enqueue --db sqlite:shop.db --type OrderPlaced --key order-7 '{}'
"""


@pytest.fixture
def shell(tmp_path):
    """Starts a script in a folder that stands in for the checkout."""
    (tmp_path / "build").symlink_to(BUILD_DIR)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{BUILD_DIR / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = {"TMPDIR": str(tmp_path), "PATH": path}
    return lambda script: Process("bash", "-euc", script, cwd=tmp_path, env=environment)


def as_pattern(shown):
    """`…` stands for any text in a line, or alone for any lines. Columns may have any width."""
    pattern = re.sub(r"(\\ )+", " +", re.escape(shown))
    return pattern.replace("\n…\\\n", "\n(?s:.*)").replace("…", ".*")


def adapted(code, replacements):
    """The code with the test's own servers in place of the reader's."""
    for shown, ours in replacements.items():
        code = code.replace(shown, ours)
    assert "localhost" not in code
    return code


@pytest.fixture
def follow(shell, tmp_path):
    """Saves each TOML block, runs each shell block, and checks the output that is shown for it."""

    def follow_blocks(page_blocks, replacements=None):
        steps, shown = [], {}
        for language, original in page_blocks:
            code = adapted(original, replacements or {})
            if language == "sh":
                steps.append(f"{code}printf %s '{END_OF_STEP}'\n")
            elif language == "toml":
                (tmp_path / "postrider.toml").write_text(code)
            elif language == "text":
                shown[len(steps) - 1] = code
        printed = shell("".join(steps)).check().split(END_OF_STEP)
        for step, text in shown.items():
            assert re.fullmatch(as_pattern(f"\n{text}"), f"\n{printed[step]}"), printed[step]
        return "".join(printed)

    return follow_blocks


def test_the_readmes_commands_deliver_its_message(shell, postgres_url, amqp_url):
    (_, transaction), (_, commands) = opening("README.md")
    with Queue(amqp_url) as queue:
        ours = {SHOP: postgres_url, "amqp://localhost": queue.url}
        migrate, relay = re.findall(r"^build/bin/.*", adapted(commands, ours), re.MULTILINE)
        shell(migrate).check()
        query(postgres_url, f"CREATE TABLE orders (id text, total numeric); {transaction}")
        with shell(relay) as running:
            assert running.wait_for(queue.take, "a delivery")[0].body == b'{"total":125.00}'


def test_the_tutorial_prints_what_it_shows(follow):
    printed = follow(blocks("docs/getting-started.md"), {"8080": str(free_port())})
    assert re.findall(r"billing got (\w+ \S+)", printed) == [
        "OrderPlaced order-7",
        "OrderPlaced order-9",
        "OrderPlaced order-8",
        "OrderPaid order-8",
    ]


def test_a_worker_takes_the_shops_message(follow, postgres_url, postgres_server_url, cleanup):
    billing = create_database(postgres_server_url)
    cleanup.callback(drop_database, postgres_server_url, billing)
    commands, (_, worker) = opening("docs/workers.md")
    follow([commands], {SHOP: postgres_url, "postgresql://localhost/billing": billing})
    assert query(billing, "SELECT key FROM postrider.inbox_waiting") == [("order-7",)]

    query(billing, f"CREATE TABLE invoices (id text); {worker}")
    assert query(billing, "SELECT count(*) FROM postrider.inbox") == [(1,)]


def test_a_brokers_message_is_posted_to_the_service(shell, amqp_url, webhook):
    with Queue(amqp_url, "quorum") as queue:
        shell(
            f"{A_MESSAGE}postrider relay --db sqlite:shop.db --to {queue.url} --until-idle"
        ).check()
        ours = {
            "amqp://localhost": queue.url,
            "--name billing": f"--name {queue.name}",
            "http://localhost:8080/": webhook.url,
        }
        with shell(adapted(opening("docs/receiving.md")[0][1], ours)) as relay:
            request = relay.wait_for(lambda: webhook.accepted, "a request")[0]
    assert (request.path, request.key) == ("/events", "order-7")


def test_adopt_writes_what_is_shown_and_the_row_is_marked(follow, tmp_path):
    page = opening("docs/tables.md")
    follow(page)
    [shown] = (code for language, code in page if language == "toml")
    written = (tmp_path / "postrider.toml").read_text()
    assert re.match(as_pattern(re.sub(r"outbox-\w+", "outbox-…", shown)), written), written
    assert query(f"sqlite:{tmp_path}/app.db", "SELECT count(processed_at) FROM outbox") == [(1,)]


def test_the_wal_is_read_through_a_slot(follow, postgres_url):
    assert "OrderPlaced" in follow(opening("docs/wal.md"), {SHOP: postgres_url})
    slots = "SELECT count(*) FROM pg_replication_slots WHERE database = current_database()"
    assert query(postgres_url, slots) == [(1,)]


def test_the_first_steps_of_a_cutover_send_nothing(follow, sqlite_url, monkeypatch):
    columns = "id INTEGER PRIMARY KEY AUTOINCREMENT, type TEXT, payload TEXT, processed_at TEXT"
    query(sqlite_url, f"CREATE TABLE outbox ({columns})")
    query(sqlite_url, "INSERT INTO outbox (type, payload) VALUES ('OrderPlaced', '{}')")
    monkeypatch.setenv("DATABASE_URL", sqlite_url)
    monkeypatch.setenv("BROKER_URL", "stdout:")
    assert re.search(r"ok +schema", follow(opening("docs/cutover.md")))
    assert query(sqlite_url, "SELECT processed_at FROM outbox") == [(None,)]


def test_status_and_doctor_say_that_no_relay_runs(shell, follow):
    shell(f"{A_MESSAGE}postrider migrate --db sqlite:shop.db --to stdout:").check()
    assert follow(opening("docs/operating.md")).count("no relay serves lane 0") == 2


def test_the_dashboard_prints_its_link_and_answers_the_requests(shell):
    ours = {"9465": str(free_port())}
    start, requests = (adapted(code, ours) for code in snippets("docs/dashboard.md", "sh"))
    shell(A_MESSAGE).check()
    with shell(start) as dashboard:
        link = dashboard.wait_for(
            lambda: re.search(rf"http://{LOOPBACK}:\d+/#token=(\w+)\n", dashboard.output()),
            "a link",
        )
        answers = shell(f"TOKEN={link[1]}\n{requests.replace('curl', 'curl --fail')}").check()
    assert '"dry_run":true' in answers.replace(" ", "")


def test_the_python_shops_order_gets_an_invoice(shell, postgres_url, tmp_path):
    # Roles belong to a whole server, which other tests share.
    tables = (ROOT / "examples/languages/schema.sql").read_text().split("CREATE ROLE")[0]
    (tmp_path / "schema.sql").write_text(tables)
    for name in ("shop.py", "worker.py"):
        (tmp_path / name).symlink_to(ROOT / "examples/languages" / name)
    [(_, commands)] = opening("examples/languages/README.md")

    with shell(adapted(commands, {SHOP: postgres_url})) as steps:
        steps.wait_for_log("relay stopped")
        invoices = steps.wait_for(lambda: query(postgres_url, "TABLE invoices"), "an invoice")
    assert invoices == [("order-7",)]


def test_the_orders_example_notifies_of_its_order(shell, tmp_path):
    ports = {"127.0.0.1:8080": free_port(), "127.0.0.1:8081": free_port()}
    [commands] = snippets("examples/orders/README.md", "sh")
    ours = {shown: f"{LOOPBACK}:{port}" for shown, port in ports.items()}
    start, requests = adapted(commands, ours | {"./run build\n": ""}).split("\n\n")

    with shell(f"{start}\nwait") as programs:
        programs.wait_for(lambda: all(map(is_listening, ports.values())), "both programs listen")
        assert " 201 " in shell(requests).check()
        notified = f"sqlite:{tmp_path}/notifications.db"
        programs.wait_for(lambda: query(notified, "SELECT 1 FROM notifications"), "a notification")


def test_the_checkout_completes_one_order_and_undoes_the_other(shell):
    start, order = snippets("examples/checkout/README.md", "sh")
    look = order.splitlines()[-1]

    def ended():
        return sorted(re.findall(r" (compensated|completed) ", shell(look).check()))

    with shell(f"exec {start}") as checkout:
        checkout.wait_for_log("ready for checkouts")
        shell(order).check()
        checkout.wait_for(lambda: ended() == ["compensated", "completed"], "both sagas end")
