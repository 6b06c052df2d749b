import base64
import binascii
import json

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.failures.outbox import Outbox
from tests.failures.relay import QUICK_RETRIES
from tools.harness.nats import Nats, ask, create_stream
from tools.harness.sql import connect
from tools.harness.waiting import wait_for


def stream_size(url, name, **login):
    return ask(url, f"STREAM.INFO.{name}", **login)["state"]["messages"]


def test_a_crash_repeats_nothing_and_a_rewind_arrives_again(database_url, start, nats_url, name):
    outbox = Outbox(database_url, start)
    create_stream(nats_url, name)
    url = f"{nats_url}?subject={name}.a"
    outbox.enqueue(5)
    outbox.drain(url)

    # As after a crash before the checkpoint.
    table = (
        "postrider.checkpoints" if database_url.startswith("postgres") else "postrider_positions"
    )
    connect(database_url).execute(f"UPDATE {table} SET high = 0")
    assert outbox.status()["pending"] == 5
    outbox.drain(url)
    assert stream_size(nats_url, name) == 5

    outbox.run("destination", "rewind", "default", "--since", "2020-01-01T00:00:00Z")
    outbox.drain(url)
    assert stream_size(nats_url, name) == 10


def test_a_replay_arrives_again_and_other_repeats_still_do_not(sqlite_url, start, nats_url, name):
    outbox = Outbox(sqlite_url, start)
    create_stream(nats_url, name)
    url = f"{nats_url}?subject={name}.a"
    first, *_ = outbox.enqueue(3)
    outbox.drain(url)

    # The stream has the message, which then dies as if its ack had never come.
    database = connect(sqlite_url)
    database.execute(
        "INSERT INTO postrider_parked (destination, lane, state, changed_at, seq, id, type, "
        "schema_version, occurred_at, enqueued_at, payload) SELECT 'default', 0, 'dead', "
        "enqueued_at, seq, id, type, schema_version, occurred_at, enqueued_at, payload "
        "FROM postrider_messages WHERE seq = 1"
    )
    outbox.run("dead", "replay", first)
    database.execute("UPDATE postrider_positions SET high = 1")
    assert outbox.status()["pending"] == 2
    outbox.drain(url)
    assert stream_size(nats_url, name) == 4


def test_two_destinations_on_one_stream_do_not_pass_for_repeats(outbox, nats_url, name):
    create_stream(nats_url, name)
    outbox.enqueue(3)
    for subject in "ab":
        outbox.drain(f"{nats_url}?subject={name}.{subject}", name=subject, start="oldest")
    assert stream_size(nats_url, name) == 6


def test_nothing_is_dropped_as_unroutable_while_the_server_restarts(outbox):
    with Nats() as server:
        create_stream(server.url, "s")
        relay = outbox.relay(f"{server.url}?subject=s.{{type}}", unroutable="drop")
        with outbox.load():
            for _ in range(3):
                before = stream_size(server.url, "s")
                wait_for(lambda size=before: stream_size(server.url, "s") > size, "deliveries")
                server.restart()
        outbox.wait_for_status(pending=0, retrying=0, blocked=0)
        relay.stop()
        assert stream_size(server.url, "s") == len(outbox.committed)


def test_a_denied_subject_waits_alone_and_spends_no_attempt(outbox):
    users = """authorization { users: [
        {user: admin, password: a}, {user: relay, password: b, permissions: {publish: "s.Open"}}
    ]}"""
    for type in "Open", "Secret", "Open":
        outbox.enqueue(type=type)
    with Nats(users) as server:
        admin = {"user": "admin", "pass": "a"}
        create_stream(server.url, "s", **admin)
        url = server.url.replace("//", "//relay:b@") + "?subject=s.{type}"
        relay = outbox.relay(url, max_attempts=1)
        relay.process.wait_for_log("Permissions Violation")
        wait_for(lambda: stream_size(server.url, "s", **admin) == 2, "the others")
        relay.stop()
        outbox.drain(url.replace("relay:b", "admin:a"))
        assert stream_size(server.url, "s", **admin) == 3


class Identity:
    """An NKey. Its kind is the first letter of the public key: Operator, Account or User."""

    def __init__(self, kind):
        self._key = Ed25519PrivateKey.generate()
        raw = serialization.Encoding.Raw
        prefix = (ord(kind) - ord("A")) << 3
        public = self._key.public_key().public_bytes(raw, serialization.PublicFormat.Raw)
        seed = self._key.private_bytes(
            raw, serialization.PrivateFormat.Raw, serialization.NoEncryption()
        )
        self.public = self._spell(bytes([prefix]) + public)
        self.seed = self._spell(bytes([18 << 3 | prefix >> 5, (prefix & 31) << 3]) + seed)

    @staticmethod
    def _spell(data):
        checksum = binascii.crc_hqx(data, 0).to_bytes(2, "little")
        return base64.b32encode(data + checksum).decode().rstrip("=")

    def vouch_for(self, subject, **claims):
        def encoded(data):
            return base64.urlsafe_b64encode(data).decode().rstrip("=")

        body = {"iss": self.public, "sub": subject.public, "nats": {"version": 2, **claims}}
        parts = ({"typ": "JWT", "alg": "ed25519-nkey"}, body)
        signed = ".".join(encoded(json.dumps(part).encode()) for part in parts)
        return f"{signed}.{encoded(self._key.sign(signed.encode()))}"


def test_a_credentials_file_logs_in(outbox, tmp_path):
    operator, system, account, user = (Identity(kind) for kind in "OAAU")
    limits = dict.fromkeys(["subs", "data", "payload"], -1)
    rights = limits | dict.fromkeys(["conn", "mem_storage", "disk_storage", "streams"], -1)
    settings = f"""
        operator: "{operator.vouch_for(operator, type="operator")}"
        system_account: {system.public}
        resolver: MEMORY
        resolver_preload: {{
          {system.public}: "{operator.vouch_for(system, type="account")}"
          {account.public}: "{operator.vouch_for(account, type="account", limits=rights)}"
        }}"""
    token = account.vouch_for(user, type="user", bearer_token=True, **limits)
    credentials = tmp_path / "user.creds"
    credentials.write_text(f"""\
-----BEGIN NATS USER JWT-----
{account.vouch_for(user, type="user", **limits)}
------END NATS USER JWT------

-----BEGIN USER NKEY SEED-----
{user.seed}
------END USER NKEY SEED------
""")
    outbox.enqueue(2)
    with Nats(settings) as server:
        create_stream(server.url, "s", jwt=token)
        relay = outbox.relay(f"{server.url}?subject=s.a", **QUICK_RETRIES)
        relay.process.wait_for_log("Authorization Violation")
        relay.stop()
        outbox.drain(f"{server.url}?subject=s.a&creds={credentials}")
        assert stream_size(server.url, "s", jwt=token) == 2


def test_doctor_finds_a_stream_that_drops_what_it_confirms(sqlite_url, start, nats_url, name):
    stream = {"name": name, "subjects": [f"{name}.>"], "retention": "interest"}
    ask(nats_url, f"STREAM.CREATE.{name}", stream)
    start("postrider", "migrate", "--db", sqlite_url).check()
    doctor = ("postrider", "doctor", "--db", sqlite_url, "--to", f"{nats_url}?subject={name}.a")

    faulty = start(*doctor)
    assert faulty.wait() != 0
    assert "interest retention and no consumer" in faulty.output()

    consumer = {"stream_name": name, "config": {"durable_name": "all", "ack_policy": "explicit"}}
    ask(nats_url, f"CONSUMER.DURABLE.CREATE.{name}.all", consumer)
    start(*doctor).check()
