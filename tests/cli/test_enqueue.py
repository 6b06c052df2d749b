"""`postrider enqueue`."""

import base64
import json
import os
import subprocess
import uuid
from datetime import datetime

import pytest

from tools.harness.processes import Process, program
from tools.harness.sql import query

PAYLOAD_BYTES = 16 * 1024 * 1024
TRACEPARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
GOOD = '{"type":"T","payload":1}'
ID = "0198c1a0-5b1e-7c3a-9d42-6f0e8a1b2c3d"


def test_every_flag_reaches_the_destination(outbox):
    printed = outbox.run(
        *("enqueue", "--type=Order", "--key= 7'; --", f"--id={ID.upper()}", "--schema-version=3"),
        *("--content-type=text/plain", f"--traceparent={TRACEPARENT}", "--tracestate=a=b"),
        *("--occurred-at=2026-01-31 10:30:00+01:00", "--not-before=2001-01-01T00:00:00Z"),
        *("--header", "tenant=a=b,c", "--header", "empty=", "größe"),
    ).stdout
    assert printed == ID + "\n"
    assert outbox.drain() == [
        {
            "id": ID,
            "type": "Order",
            "key": " 7'; --",
            "schema_version": 3,
            "content_type": "text/plain",
            "occurred_at": "2026-01-31T09:30:00.000000Z",
            "headers": {"tenant": "a=b,c", "empty": ""},
            "traceparent": TRACEPARENT,
            "tracestate": "a=b",
            "payload": "größe",
        }
    ]


def test_payloads_keep_their_bytes(outbox):
    texts = ['{ "b":1.10,  "a":[] }', "[1, 2]", "[]", "{}", "", " ", "status", "-5"]
    for text in texts:
        outbox.run("enqueue", "--type=T", "-", stdin=text + "\r\n")
    for text in texts:
        outbox.run("enqueue", "--type=T", text)
    outbox.run("enqueue", "--type=T", "--binary", "-", stdin=bytes(range(256)))
    *delivered, binary = outbox.drain()
    assert [message["payload"] for message in delivered] == [t + "\r\n" for t in texts] + texts
    assert base64.b64decode(binary["payload_base64"]) == bytes(range(256))
    assert binary["content_type"] == "application/octet-stream"


def test_a_delayed_message_waits(outbox):
    outbox.run("enqueue", "--type=T", "--delay=1h", "{}")
    assert outbox.drain() == []
    assert outbox.json("status")["destinations"][0]["delayed"] == 1


def test_an_id_is_taken_once(outbox):
    command = ("enqueue", "--type=T", f"--id={ID}", "{}")
    outbox.run(*command)
    assert f"{ID} is already in the outbox" in outbox.run(*command, status=1).stderr
    assert len(outbox.drain()) == 1


@pytest.mark.parametrize(
    ("flags", "stdin", "status", "complaint"),
    [
        ("{}", "", 2, "give --type TYPE and a payload"),
        ("--type=T", "", 2, "give --type TYPE and a payload"),
        ("--type=T one two", "", 2, "an argument that no flag takes"),
        ("--type=T --file=-", "", 2, "--type cannot be used with --file"),
        ("--file=absent", "", 2, "No such file"),
        ("--type=T --id=7 {}", "", 2, "--id must be a UUID"),
        ("--type=T --header=a {}", "", 2, "NAME=VALUE"),
        ("--type=T --header=a=1 --header=a=2 {}", "", 2, "one name twice"),
        ("--type=T --traceparent=7 {}", "", 2, "--traceparent must be"),
        ("--type=T --not-before=2026-01-31T09:30:00 {}", "", 2, "with its offset"),
        pytest.param(f"--type=T --key={'k' * 256} {{}}", "", 1, "limit is 255", id="long key"),
        ("--type=T -", b"\xff", 1, "add --binary"),
        pytest.param("--type=T -", "x" * (PAYLOAD_BYTES + 1), 1, "over the limit", id="too long"),
    ],
)
def test_a_bad_message_is_refused(sqlite_outbox, flags, stdin, status, complaint):
    result = sqlite_outbox.run("enqueue", *flags.split(), stdin=stdin, status=status)
    assert complaint in result.stderr
    assert sqlite_outbox.drain() == []


def test_what_a_relay_prints_can_be_enqueued_elsewhere(sqlite_outbox, postgres_outbox):
    ids = sqlite_outbox.enqueue({"key": "k", "headers": {"a": "b"}}, {"payload": "text\n"})
    ids += sqlite_outbox.run("enqueue", "--type=T", "--binary", "-", stdin=b"\0\xff").stdout.split()
    printed = sqlite_outbox.relay("stdout:").stdout
    assert postgres_outbox.run("enqueue", "--file=-", stdin=printed).stdout.split() == ids
    assert postgres_outbox.relay("stdout:").stdout == printed


def test_a_file_as_people_save_it(outbox, tmp_path):
    times = ["2026-01-31T09:30:00Z", "2026-01-31t09:30:00.000z", "2026-01-31 10:30:00+01"]
    lines = [f' {{"type":"T","payload":[1.10, 2],"occurred_at":"{time}"}}\t' for time in times]
    (tmp_path / "a.jsonl").write_text("\ufeff\r\n" + "\r\n \r\n".join(lines), newline="")
    ids = outbox.run("enqueue", "--file=a.jsonl").stdout.split()
    delivered = outbox.drain()
    assert [message["id"] for message in delivered] == ids
    assert [(m["payload"], datetime.fromisoformat(m["occurred_at"])) for m in delivered] == 3 * [
        ("[1.10, 2]", datetime.fromisoformat(times[0]))
    ]


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        (b'{"type":"T","payload":"private', "JSON"),
        (b'{"type":"T","payload":private}', "invalid JSON"),
        (f"{GOOD},".encode(), "no comma after it"),
        (f"{GOOD}\r{GOOD}".encode(), "end in CR alone"),
        (b'{"payload":"private"}', '"type" is required'),
        (b'{"type":"T","payload":1,"kye":"k"}', 'unknown field "kye"'),
        (b'{"type":"T","payload":1,"id":"7"}', "must be a UUID"),
        (b'{"type":"T","payload":1,"occurred_at":"01/02/2026"}', '"occurred_at" must be a time'),
        (b'{"type":"T","payload":1,"id":"%s"}' % ID.encode(), "on an earlier line"),
        ('{"type":"T","payload":"größe"}'.encode("latin-1"), "save the file as UTF-8"),
    ],
)
def test_one_bad_line_enqueues_nothing(outbox, tmp_path, line, complaint):
    first = json.dumps({"type": "T", "payload": 1, "id": ID}).encode()
    (tmp_path / "a.jsonl").write_bytes(b"\n".join([first, b"", line, GOOD.encode()]))
    result = outbox.run("enqueue", "--file=a.jsonl", status=1)
    assert "a.jsonl:3: " in result.stderr
    assert complaint in result.stderr
    assert "private" not in result.stderr
    assert not result.stdout
    assert outbox.drain() == []


def test_an_empty_file_is_pointed_out(sqlite_outbox):
    result = sqlite_outbox.run("enqueue", "--file=-", stdin="\n")
    assert (result.stdout, "holds no message" in result.stderr) == ("", True)


def test_an_endless_line_is_refused(sqlite_outbox):
    error = sqlite_outbox.run("enqueue", "--file=/dev/zero", status=1).stderr
    assert "/dev/zero:1: the line is longer than" in error


def test_a_retry_enqueues_piped_lines_once(postgres_outbox):
    for statement in (
        "CREATE SEQUENCE inserts",
        """CREATE FUNCTION conflict() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
             IF nextval('public.inserts') = 3 THEN RAISE serialization_failure; END IF;
             RETURN NEW;
           END $$""",
        "CREATE TRIGGER conflict BEFORE INSERT ON postrider.messages"
        " FOR EACH ROW EXECUTE FUNCTION conflict()",
    ):
        query(postgres_outbox.url, statement)
    ids = postgres_outbox.enqueue(*({"payload": number} for number in range(4)))
    assert query(postgres_outbox.url, "SELECT last_value FROM inserts") == [(3 + 4,)]
    delivered = [(message["id"], message["payload"]) for message in postgres_outbox.drain()]
    assert delivered == list(zip(ids, "0123", strict=True))


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(sqlite_outbox, tmp_path):
    line = json.dumps({"type": "T", "payload": "x" * 20_000}) + "\n"

    def peak_bytes(lines):
        with (tmp_path / "a.jsonl").open("w") as file:
            file.writelines(line for _ in range(lines))
        command = [program("postrider"), "enqueue", "--db", sqlite_outbox.url, "--file", file.name]
        # The ids overfill the pipe, so the process is still there, with its work done, to be asked.
        env = os.environ | {"ASAN_OPTIONS": "quarantine_size_mb=1"}
        with subprocess.Popen(command, stdout=subprocess.PIPE, pipesize=4096, env=env) as process:
            first = os.read(process.stdout.fileno(), 1)
            peak = Process.peak_memory_bytes(process)
            ids = (first + process.stdout.read()).decode().split()
        assert len({uuid.UUID(id) for id in ids}) == lines
        return peak

    assert peak_bytes(700) - peak_bytes(200) < 250 * len(line)
