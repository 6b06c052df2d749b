"""The program on Redis and Valkey servers that are set up badly, or that fail."""

import json
import signal

import pytest
import redis

from tests.failures.outbox import keys, wait_for_arrival, write_config
from tests.failures.relay import Relay
from tests.receiving.inbound import Inbound
from tools.harness.ports import LOOPBACK, free_port
from tools.harness.redis import MAX_PAYLOAD_BYTES, Redis, Valkey
from tools.harness.waiting import wait_for

NO_CONFIG = 'rename-command CONFIG ""'
SENDER = "+xadd +xlen +wait +select +info"
RECEIVER = "+xreadgroup +xpending +xrange +xack +xgroup +xinfo +select +info"
each_server = pytest.mark.parametrize("kind", [Redis, Valkey])


class Stream:
    """The stream `s`, as another project's client reads it."""

    def __init__(self, server, database=0):
        self.url = f"{server.url}/{database}?stream=s"
        self.client = redis.Redis(LOOPBACK, server.port, database)

    def arrived(self):
        return [fields[b"postrider-id"].decode() for _, fields in self.client.xrange("s")]


def verdict(start, *flags, check="destination default"):
    doctor = start("postrider", "doctor", "--json", *flags)
    doctor.wait()
    [finding] = [one for one in json.loads(doctor.output())["findings"] if one["check"] == check]
    return f"{finding['level']}: {finding['summary']}"


def wait_through(relay: Relay, outbox, error):
    """With one attempt allowed, a message that was blamed for the outage would be dead."""
    relay.process.wait_for_log(error)
    assert outbox.status()["dead"] == 0


@pytest.mark.parametrize(
    ("kind", "settings", "advice"),
    [
        (Redis, ["appendonly no"], "set appendonly yes"),
        (Redis, ["appendonly no", NO_CONFIG], "set appendonly yes"),
        (Redis, ["appendfsync everysec"], "set appendfsync always, or use Redis 7.2"),
        (Redis, ["no-appendfsync-on-rewrite yes"], "set no-appendfsync-on-rewrite no"),
        (Redis, [NO_CONFIG], "allow this user CONFIG GET"),
        (Valkey, ["appendonly no", NO_CONFIG, 'rename-command INFO ""'], "set appendonly yes"),
        (Valkey, ["appendfsync no"], "never syncs"),
        (Valkey, ["maxmemory 1gb", "maxmemory-policy allkeys-lru", NO_CONFIG], "noeviction"),
    ],
)
def test_a_server_that_could_lose_entries_gets_none_unless_the_url_allows_it(
    kind, settings, advice, outbox, start, cleanup
):
    stream = Stream(cleanup.enter_context(kind(*settings)))
    outbox.enqueue(3)
    relay = outbox.relay(stream.url, max_attempts=1)
    wait_through(relay, outbox, f"{advice}.*confirm=memory")
    relay.stop()
    assert stream.arrived() == []

    outbox.drain(f"{stream.url}&confirm=memory")
    outbox.check(stream)
    for more, level in ("", "problem"), ("&confirm=memory", "warning"):
        found = verdict(start, "--db", outbox.url, "--to", stream.url + more)
        assert found.startswith(level)
        assert advice in found


def test_doctor_warns_a_receiver_and_says_what_it_cannot_see(outbox, start, cleanup):
    def of_receiver(server):
        flags = ("--from", Stream(server).url, "--state-db", outbox.url)
        return verdict(start, *flags, check="broker")

    found = of_receiver(cleanup.enter_context(Redis("appendonly no")))
    assert found.startswith("warning")
    assert "set appendonly yes" in found
    secretive = cleanup.enter_context(Valkey("user default on nopass ~* +@all -@dangerous"))
    assert "does not show whether it evicts" in of_receiver(secretive)


def test_confirmed_entries_outlive_a_crash_of_a_server_that_syncs_each_second(outbox, cleanup):
    server = cleanup.enter_context(Valkey("appendfsync everysec"))
    stream = Stream(server)
    outbox.enqueue(500)
    outbox.drain(stream.url)
    server.process.kill()
    server.start()
    outbox.check(stream)


def test_nothing_is_confirmed_until_the_server_has_synced_it(outbox, cleanup):
    stream = Stream(
        cleanup.enter_context(Valkey("appendfsync no", "user me on >pw ~* +@all -config"))
    )
    outbox.enqueue(2)
    relay = outbox.relay(stream.url.replace("//", "//me:pw@") + "&timeout=1", max_attempts=1)
    wait_through(relay, outbox, "not synced in time")
    assert outbox.status()["pending"] == 2
    assert stream.arrived()
    stream.client.config_set("appendfsync", "always")
    outbox.check_drained(stream)


@each_server
def test_a_full_server_is_an_outage_and_can_still_be_read(
    kind, outbox, start, webhook, tmp_path, cleanup
):
    stream = Stream(cleanup.enter_context(kind()))
    stream.client.xgroup_create("s", "g", 0, mkstream=True)
    early = outbox.enqueue(3)
    outbox.drain(stream.url)
    stream.client.config_set("maxmemory", 1)
    outbox.enqueue(20, keys(3))
    relay = outbox.relay(stream.url, max_attempts=1)
    wait_through(relay, outbox, "OOM")
    assert "OOM" in verdict(start, "--db", outbox.url, "--to", stream.url)

    Inbound(f"{stream.url}&group=g", f"sqlite:{tmp_path}/state.db", start).relay(webhook.url)
    wait_for_arrival(webhook, early)
    stream.client.config_set("maxmemory", 0)
    outbox.check_drained(stream)


def test_a_server_that_is_loading_is_an_outage(outbox, cleanup):
    slowly = ("key-load-delay 100000", "loading-process-events-interval-bytes 1024")
    server = cleanup.enter_context(Redis("enable-debug-command yes", "rdbcompression no", *slowly))
    stream = Stream(server)
    stream.client.mset({f"key{number}": "v" * 1024 for number in range(3000)})
    reloading = stream.client.connection_pool.get_connection("DEBUG")
    cleanup.callback(reloading.disconnect)
    reloading.send_command("DEBUG", "RELOAD")
    wait_for(lambda: stream.client.info()["loading"], "the loading to start")
    outbox.enqueue(3)
    wait_through(outbox.relay(stream.url, max_attempts=1), outbox, "LOADING")
    stream.client.config_set("key-load-delay", 0)
    outbox.check_drained(stream)


@each_server
def test_a_failover_is_followed_and_loses_nothing(kind, outbox, start, cleanup):
    first = cleanup.enter_context(kind())
    second = cleanup.enter_context(kind(f"replicaof {LOOPBACK} {first.port}"))
    old, new = Stream(first), Stream(second)
    wait_for(lambda: new.client.info()["master_link_status"] == "up", "the replica")
    assert "READONLY" in verdict(start, "--db", outbox.url, "--to", new.url)
    url = f"{second.url},{LOOPBACK}:{first.port}?stream=s"
    assert "add replicas=1" in verdict(start, "--db", outbox.url, "--to", f"{url}&replicas=0")

    outbox.enqueue(30, keys(3))
    undecided = outbox.relay(url, max_attempts=1)
    wait_through(undecided, outbox, "Add replicas=1 to the URL")
    undecided.process.stop()
    assert old.arrived() == []

    relay = outbox.relay(f"{url}&replicas=1&timeout=1", max_attempts=1)
    outbox.check_drained(new)
    new.client.execute_command("REPLICAOF", "NO", "ONE")
    outbox.enqueue(30, keys(3))
    wait_through(relay, outbox, "too few replicas")
    old.client.execute_command("REPLICAOF", LOOPBACK, second.port)
    outbox.check_drained(new)


@each_server
def test_users_with_the_documented_rights_in_another_database(
    kind, outbox, start, webhook, tmp_path, cleanup
):
    checks = "+waitaof" if kind is Valkey else "+config|get"
    users = f"user out on >a ~s {SENDER} {checks}", f"user in on >b ~s {RECEIVER}"
    server = cleanup.enter_context(kind(*users))
    stream = Stream(server, 5)
    allowed = outbox.enqueue(3, type="s")
    outbox.enqueue(type="denied")
    url = stream.url.replace("//", "//out:a@").replace("=s", "={type}")
    relay = outbox.relay(url, max_attempts=1)
    wait_for(lambda: "NOPERM" in outbox.run("routes"), "the denied route")
    inbound = Inbound(stream.url.replace("//", "//in:b@"), f"sqlite:{tmp_path}/state.db", start)
    inbound.relay(webhook.url, name="billing")
    wait_for_arrival(webhook, allowed)
    assert Stream(server).arrived() == []

    stream.client.execute_command("ACL", "SETUSER", "out", "~denied")
    outbox.wait_for_status(pending=0, retrying=0, blocked=0, dead=0)
    assert stream.client.xlen("denied") == 1
    relay.stop()


def test_an_oversized_payload_is_dead_also_where_the_limit_is_not_shown(outbox, cleanup):
    stream = Stream(cleanup.enter_context(Valkey(NO_CONFIG)))
    before = outbox.enqueue(3)
    outbox.enqueue(payload_bytes=bytes(MAX_PAYLOAD_BYTES + 1))
    after = outbox.enqueue(3)
    outbox.relay(stream.url)
    outbox.wait_for_status(pending=0, retrying=0, dead=1)
    assert set(stream.arrived()) == {*before, *after}
    assert "proto-max-bulk-len" in outbox.run("dead", "list", "--json")


def test_maxlen_trims_and_doctor_says_so(outbox, start, redis_url, name):
    url = f"{redis_url}?stream={name}&maxlen=10"
    outbox.enqueue(1000)
    outbox.drain(url)
    assert 10 <= redis.Redis.from_url(redis_url).xlen(name) <= 110
    assert verdict(start, "--db", outbox.url, "--to", url).startswith("warning")


def test_a_stream_is_found_and_followed_in_a_cluster(outbox, start, webhook, tmp_path, cleanup):
    bus_ports = free_port(), free_port()
    owner, other = (
        cleanup.enter_context(Valkey("cluster-enabled yes", f"cluster-port {port}"))
        for port in bus_ports
    )
    stream, seed = Stream(owner), Stream(other)
    stream.client.execute_command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
    seed.client.execute_command("CLUSTER", "MEET", LOOPBACK, owner.port, bus_ports[0])
    outbox.relay(seed.url, max_attempts=1)
    ids = outbox.enqueue(20, keys(3))
    outbox.check_drained(stream)
    Inbound(f"{seed.url}&group=g", f"sqlite:{tmp_path}/state.db", start).relay(webhook.url)
    wait_for_arrival(webhook, ids)

    old, new = (one.client.execute_command("CLUSTER", "MYID") for one in (stream, seed))
    wait_for(lambda: new in stream.client.execute_command("CLUSTER", "NODES"), "the handshake")
    move = "CLUSTER", "SETSLOT", redis.crc.key_slot(b"s")
    seed.client.execute_command(*move, "IMPORTING", old)
    stream.client.execute_command(*move, "MIGRATING", new)
    stream.client.migrate(LOOPBACK, other.port, "s", 0, 60_000)
    ids += outbox.enqueue(20, keys(3))
    wait_for(lambda: "ASK" in outbox.run("status"), "the relay to find the slot moving")
    for one in seed, stream:
        one.client.execute_command(*move, "NODE", new)
    wait_for_arrival(webhook, ids)
    outbox.check(webhook)
    assert "without placeholders" in verdict(start, "--db", outbox.url, "--to", seed.url + "{type}")


def test_a_frozen_consumer_is_replaced_and_its_entries_come_first(
    outbox, start, consume, postgres_url, redis_url, name, tmp_path
):
    url = f"{redis_url}?stream={name}"
    client = redis.Redis.from_url(redis_url)
    first = consume(f"{url}&group=g&takeover=1")
    first.process.wait_for_log("receiving")
    first.process.send_signal(signal.SIGSTOP)
    ids = outbox.enqueue(30, ["7"], type="Changed")
    outbox.drain(url)
    client.xreadgroup("g", "postrider", {name: ">"}, count=5)  # As if it had got these in time.

    start("chaos_consumer", postgres_url, tmp_path / "arrivals", f"{url}&group=g&takeover=1")
    first(30)
    first.process.send_signal(signal.SIGCONT)
    ids += outbox.enqueue(30, ["7"], type="Changed")
    outbox.drain(url)
    assert [effect.split()[0] for effect in first(60)] == ids
    wait_for(lambda: client.xpending(name, "g")["pending"] == 0, "the acknowledgements")


def test_foreign_entries_get_ids_of_their_own(start, sqlite_url, webhook, redis_url, name):
    client = redis.Redis.from_url(redis_url)
    entries = [{"id": "7", "event": event} for event in ("paid", "shipped", "shipped")]
    for entry in entries:
        client.xadd(name, entry)
    config = write_config(
        {
            "shop": {
                "url": f"{redis_url}?stream={name}",
                "state": sqlite_url,
                "key_header": "id",
                "type_header": "event",
            }
        },
        {"billing": {"url": webhook.url}},
    )
    start("postrider", "migrate", "--config", config).check()
    Relay(start, "--config", config)
    wait_for(lambda: len(set(webhook.arrived())) == 3, "three messages")
    got = [(one.key, one.type, json.loads(one.body)) for one in webhook.accepted]
    assert got == [("7", entry["event"], entry) for entry in entries]
