"""The HTTP API of the Orders example, on each database."""

import json
import signal
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from tools.demo.shop import Api, read
from tools.harness.ports import LOOPBACK, free_port
from tools.harness.processes import Process, program
from tools.harness.proxy import Proxy
from tools.harness.sql import query

CUSTOMER = "6f1d2c3b-4a59-4e8f-9a7b-0c1d2e3f4a5b"


def body(total="1", customer=f'"{CUSTOMER}"'):
    return f'{{"customerId": {customer}, "total": {total}}}'


def written(database_url):
    tables = ("orders", "postrider.messages")
    return [int(read(database_url, f"SELECT count(*) FROM {table}")) for table in tables]


def assert_problem(answer, status):
    assert (answer.status, answer.json()["status"]) == (status, status), answer.text
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert answer.json()["title"] and answer.json()["detail"]


def test_an_order_commits_with_its_event(api, database_url):
    answer = api.place("125.00", CUSTOMER.upper())

    assert answer.status == 201
    order = json.loads(answer.text, parse_float=str)
    assert (order["customerId"], order["total"]) == (CUSTOMER, "125.00")
    assert answer.headers["Location"] == f"/api/orders/{uuid.UUID(order['id'])}"
    assert api.request("GET", answer.headers["Location"]).text == answer.text
    assert written(database_url) == [1, 1]
    event = f"postrider.messages WHERE type = 'OrderPlaced' AND key = '{order['id']}'"
    order["orderId"] = order.pop("id")
    assert json.loads(read(database_url, f"SELECT payload FROM {event}"), parse_float=str) == order


def test_money_stays_exact(api, database_url):
    totals = {
        "0": "0.00",
        "125": "125.00",
        "0.1": "0.10",
        "1.15": "1.15",
        "90071992547409.93": "90071992547409.93",  # 2^53 + 1 cents
        "9999999999999999.99": "9999999999999999.99",
    }
    for given, kept in totals.items():
        answer = api.place(given)
        stored = api.request("GET", answer.headers["Location"]).text
        payload = read(
            database_url, "SELECT payload FROM postrider.messages ORDER BY seq DESC LIMIT 1"
        )
        assert all(f'"total":{kept},' in text for text in (answer.text, stored, payload))


def test_bad_orders_are_refused_and_write_nothing(api, database_url):
    not_objects = ["", "{", "[]", "7", "null", body() + "x", "[" * 10_000, b'{"a": "\xff"}']
    bad_totals = ["-1", "-0.01", "1.005", "1e2", '"5"', "null", "[1]", "1" + "0" * 16, "9" * 40]
    bad_customers = ['"x"', '""', "7", "null", f'"{CUSTOMER}0"', '"\'; DROP TABLE orders; --"']
    incomplete = [f'{{"customerId": "{CUSTOMER}"}}', '{"total": 1}', f'{{"order": {body()}}}']
    invalid = [*map(body, bad_totals), *(body(customer=bad) for bad in bad_customers), *incomplete]
    oversized = [body() + " " * 16_384, " " * 3_000_000, iter([b" " * 9000] * 2)]

    for status, bodies in (400, not_objects), (422, invalid), (413, oversized):
        for bad in bodies:
            assert_problem(api.request("POST", "/api/orders", bad), status)
    assert_problem(api.request("POST", "/api/orders", None, {"Content-Length": str(2**40)}), 413)

    assert written(database_url) == [0, 0]
    assert api.request("POST", "/api/orders", body().ljust(16_384)).status == 201


def test_unknown_paths_and_methods(api):
    for path in "/", f"/api/orders/{CUSTOMER}", "/api/orders/", "/api/orders/%27%ff":
        assert_problem(api.request("GET", path), 404)
    refused = api.request("DELETE", "/api/orders")
    assert_problem(refused, 405)
    assert refused.headers["Allow"] == "POST"


@pytest.mark.parametrize("failing", ["orders", "postrider.messages"])
def test_a_rollback_leaves_no_order_and_no_message(api, database_url, failing):
    if database_url.startswith("sqlite:"):
        table, action = failing.replace(".", "_"), "BEGIN SELECT raise(ABORT, 'refused'); END"
    else:
        function = "refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''refused''; END'"
        query(database_url, f"CREATE FUNCTION {function}")
        table, action = failing, "EXECUTE FUNCTION refuse()"
    query(database_url, f"CREATE TRIGGER refuse AFTER INSERT ON {table} {action}")

    assert_problem(api.place("1.00"), 500)
    assert written(database_url) == [0, 0]


def test_concurrent_orders_each_get_one_message(api, database_url):
    with ThreadPoolExecutor(16) as clients:
        assert {answer.status for answer in clients.map(api.place, ["1.00"] * 64)} == {201}
    assert written(database_url) == [64, 64]
    paired = "SELECT count(DISTINCT key) FROM postrider.messages JOIN orders ON orders.id = key"
    assert read(database_url, paired) == "64"


def test_the_outbox_is_listed_in_pages_with_each_state(api, database_url):
    orders = [api.place("1.00").json()["id"] for _ in range(3)]
    assert {m["state"] for m in api.request("GET", "/api/outbox").json()["messages"]} == {"pending"}
    relay = (program("postrider"), "relay", "--db", database_url, "--to", "stdout:", "--until-idle")
    Process(*relay).check()
    orders += [api.place("1.00").json()["id"] for _ in range(3)]

    pages, path = [], "/api/outbox?limit=2"
    while path:
        page = api.request("GET", path).json()
        pages.append(page["messages"])
        path = page["next"]

    assert list(map(len, pages)) == [2, 2, 2]
    messages = [message for page in pages for message in page]
    assert [json.loads(message["payload"])["orderId"] for message in messages] == orders
    assert [message["state"] for message in messages] == ["delivered"] * 3 + ["pending"] * 3
    for bad in "limit=0", "limit=501", "limit", "after=-1", "after=1%20OR%201":
        assert_problem(api.request("GET", f"/api/outbox?{bad}"), 400)


def test_the_outbox_is_hidden_outside_development(start_api):
    api = start_api()
    assert_problem(api.request("GET", "/api/outbox"), 404)
    assert api.request("GET", "/health").json() == {"application": "up", "database": "up"}


def test_health_and_orders_follow_the_database(postgres_url, adopt):
    with Proxy(postgres_url) as proxy:
        api = adopt(Api(proxy.url))
        proxy.redirect(f"postgresql://{LOOPBACK}:{free_port()}")
        proxy.cut()
        health = api.request("GET", "/health")
        assert (health.status, health.json()["database"]) == (503, "down")
        assert_problem(api.place("1.00"), 503)

        proxy.redirect(postgres_url)
        assert api.request("GET", "/health").status == 200
        assert api.place("1.00").status == 201
    assert written(postgres_url) == [1, 1]


def test_sigterm_lets_an_open_request_finish(api, database_url):
    head = f"POST /api/orders HTTP/1.1\r\nHost: shop\r\nContent-Length: {len(body())}\r\n"
    with socket.create_connection((LOOPBACK, api.port), timeout=60) as client:
        client.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert client.recv(4096).startswith(b"HTTP/1.1 100")
        api.send_signal(signal.SIGTERM)
        client.sendall(body().encode())
        assert client.recv(4096).startswith(b"HTTP/1.1 201")
    assert api.wait() == 0
    assert written(database_url) == [1, 1]


@pytest.mark.parametrize("name", ["orders-api", "orders-consumer"])
def test_usage(start, name):
    assert "--db URL" in start(name, "--help").check()
    for wrong in [], ["--nonsense"], ["--db"], ["stray"]:
        process = start(name, *wrong)
        assert process.wait() == 2
        assert "--help" in process.log()


def test_a_bad_or_busy_address_is_reported(start, adopt, sqlite_url):
    busy = f"{LOOPBACK}:{adopt(Api(sqlite_url)).port}"
    for address, status in (busy, 1), ("8080", 2), (LOOPBACK, 2), (f"{LOOPBACK}:65536", 2):
        process = start("orders-api", "--db", sqlite_url, "--listen", address)
        assert process.wait() == status
        assert "--listen" in process.log()
