"""The program, through FreeTDS on the stand-in."""

import base64
import functools
import json
import threading

import pytest

from tests.sqlserver import syntax
from tests.sqlserver.shop import ADOPT, KEYED, Shop
from tests.sqlserver.stand_in import DROP, FAIL_AMONG_ROWS, HANG


@pytest.fixture
def new_shop(stand_in, postrider, config):
    return functools.partial(Shop, stand_in, postrider, config)


def test_a_table_is_adopted_delivered_and_replayed(new_shop, stand_in, webhook):
    shop = new_shop(", [RetryCount] int DEFAULT 0, [NextRetryOn] datetimeoffset")
    ids = shop.insert('{"name":"Zoë 😀"}', '"poison"')
    adopted = shop.adopt()
    assert adopted["waiting"] == 2
    assert 'state = "${STATE_URL}"' in adopted["config"]
    shop.env["BROKER_URL"] = webhook.url
    shop.set_up()
    assert [one["fix"] for one in shop.findings()] == [adopted["index"]]
    stand_in.batches.append(adopted["index"])
    stand_in.sql(adopted["index"])
    assert shop.findings() == []

    def counts():
        [status] = json.loads(shop.run("status", "--json").stdout)["destinations"]
        return status["pending"], status["dead"]

    assert counts() == (2, 0)
    webhook.script = lambda request: 422 if b"poison" in request.body else 204
    shop.run("relay", "--until-idle")
    assert [(one.id, one.body.decode()) for one in webhook.accepted] == [
        (ids[0], '{"name":"Zoë 😀"}')
    ]
    assert counts() == (0, 1)
    noted = "SELECT [RetryCount], [Error] FROM [OutboxMessages] WHERE [ProcessedOnUtc] IS NULL"
    [(attempts, error)] = stand_in.sql(noted)
    assert attempts == 1
    assert "422" in error

    webhook.script = lambda _: 204
    shop.run("dead", "replay", ids[1])
    shop.run("relay", "--until-idle")
    assert [one.id for one in webhook.accepted] == ids
    assert shop.waiting() == []
    syntax.check(stand_in.batches)


def test_flags_bytes_and_deletion(stand_in, postrider, config):
    stand_in.sql("""CREATE TABLE [Outbox] ([Id] varbinary(max) PRIMARY KEY, [Type] nvarchar(9),
        [Payload] varbinary(max), [Key] int, [CreatedAt] datetimeoffset, [IsSent] bit DEFAULT 0);
        INSERT INTO [Outbox] VALUES (0x00ff, 'A', 0x00fe, 1, '2024-01-02', 0),
            (0x01ff, 'B', 0x, 1, '2024-01-01', 1)""")
    env = {"DATABASE_URL": stand_in.url, "STATE_URL": "sqlite:state.db", "BROKER_URL": "stdout:"}
    adopted = postrider("adopt", "--table=Outbox", "--db", stand_in.url).stdout
    flag = config(adopted.replace("delivered.IsSent = true", "delete_delivered = true"))
    postrider("migrate", flag, env=env)
    sent = json.loads(postrider("relay", "--until-idle", flag, env=env).stdout)
    assert (sent["id"].split(":")[1], sent["payload_base64"]) == (r"\x00ff", "AP4=")
    assert stand_in.sql("SELECT [Type] FROM [Outbox]") == [("B",)]
    syntax.check(stand_in.batches)


def test_half_a_surrogate_pair_is_kept_and_is_not_taken_for_text(stand_in, postrider, config):
    stand_in.sql("""CREATE TABLE [Outbox] ([Id] nvarchar(9) PRIMARY KEY, [Type] nvarchar(9),
        [Payload] nvarchar(max), [Key] nvarchar(9), [SentAt] datetime2, [N] int IDENTITY);
        INSERT INTO [Outbox] VALUES ('a' + NCHAR(55357), 'A', 'b' + NCHAR(55357), 'k'),
            (N'a\ufffd', 'A', 'b', 'k'), ('c', 'A', 'c', 'k' + NCHAR(55357))""")
    env = {"DATABASE_URL": stand_in.url, "STATE_URL": "sqlite:state.db", "BROKER_URL": "stdout:"}
    flag = config(postrider("adopt", "--table=Outbox", "--db", stand_in.url).stdout)
    postrider("migrate", flag, env=env)
    lines = postrider("relay", "--until-idle", flag, env=env).stdout.splitlines()
    first, second = map(json.loads, lines)
    assert base64.b64decode(first["payload_base64"]).decode(errors="surrogatepass") == "b\ud83d"
    assert first["id"] != second["id"]
    assert stand_in.sql("SELECT [Id] FROM [Outbox] WHERE [SentAt] IS NULL") == [("c",)]
    assert "its key is not UTF-8" in postrider("dead", "list", "--json", flag, env=env).stdout
    syntax.check(stand_in.batches)


def test_a_key_keeps_its_order_over_a_jump_of_the_identity_and_skips_no_row(new_shop, stand_in):
    shop = new_shop(KEYED).set_up()
    ids = shop.insert("1", "2", "3")
    stand_in.sql("ALTER TABLE [OutboxMessages] ALTER [Number] RESTART WITH 10002")
    stand_in.batches.clear()
    ids += shop.insert("4", "5", "6")
    assert [one["id"] for one in shop.drain()] == ids
    assert not [batch for batch in stand_in.batches if "READPAST," in batch or "READPAST)" in batch]


def test_each_session_is_at_read_committed_and_reads_whole_values(new_shop, stand_in):
    new_shop().adopt()
    [session] = (batch for batch in stand_in.batches if "SET DEADLOCK_PRIORITY LOW" in batch)
    assert "SET TRANSACTION ISOLATION LEVEL READ COMMITTED" in session
    assert "SET TEXTSIZE 2147483647" in session
    assert "SET LANGUAGE us_english" in session


@pytest.mark.parametrize(("more", "warnings"), [(KEYED, 1), ("", 0)])
def test_doctor_says_when_a_keys_reads_wait_for_writers(new_shop, stand_in, more, warnings):
    shop = new_shop(more).set_up()
    stand_in.sql("UPDATE sys.databases SET is_read_committed_snapshot_on = 0")
    fix = "ALTER DATABASE [shop] SET READ_COMMITTED_SNAPSHOT ON WITH NO_WAIT"
    assert [one["fix"] for one in shop.findings()].count(fix) == warnings


def test_a_masked_payload_and_a_local_time_are_refused(new_shop, stand_in, postrider):
    shop = new_shop()
    stand_in.sql("ALTER TABLE [OutboxMessages] ALTER [OccurredOnUtc] SET DEFAULT GETDATE()")
    assert "seems to hold local times" in shop.adopt(status=1)["doubts"][0]
    stand_in.sql("INSERT INTO sys.masks VALUES ('Content')")
    assert "lacks UNMASK" in postrider(*ADOPT, "--db", stand_in.url, status=1).stderr
    syntax.check(stand_in.batches)


def test_doctor_gives_the_grant_that_is_missing(new_shop, stand_in):
    shop = new_shop().set_up()
    stand_in.script = lambda sql: sql.startswith("UPDATE") and (229, "The permission was denied.")
    assert (
        shop.findings(status=1)[0]["fix"]
        == "GRANT SELECT, UPDATE ON [dbo].[OutboxMessages] TO [relay]"
    )


def test_a_relay_outlasts_transient_errors(new_shop, stand_in, start, tmp_path):
    shop = new_shop(KEYED).set_up()
    ids = shop.insert("1", "2")
    faults = [
        ("LOGIN", (40613, "Unavailable.")),
        ("SELECT TOP", (40197, "Retry.")),
        ("WHEN 1 = 1 THEN", FAIL_AMONG_ROWS),
        ("UPDATE t", DROP),
        ("UPDATE t", (1205, "Deadlock.")),
    ]
    turn = threading.Lock()

    def next_fault(sql):
        with turn:
            return faults and faults[0][0] in sql and faults.pop(0)[1]

    stand_in.script = next_fault
    relay = start("postrider", "relay", shop.flag, env=shop.env, cwd=tmp_path)
    relay.wait_for(lambda: not shop.waiting(), "the rows to be marked")
    sent = (json.loads(line)["id"] for line in relay.output().splitlines())
    assert list(dict.fromkeys(sent)) == ids
    assert faults == []


def test_which_errors_are_transient(new_shop, stand_in):
    shop = new_shop().set_up()

    def level_of(number):
        stand_in.script = lambda sql: sql.startswith("UPDATE") and (number, "It failed.")
        return shop.findings(status=None)[0]["level"]

    transient = 1205, 1222, 3906, 3948, 3966, 8651, 10928, 40197, 40501, 40613, 49918
    assert set(map(level_of, transient)) == {"warning"}
    assert set(map(level_of, (547, 650))) == {"problem"}


def test_an_error_does_not_quote_a_value(new_shop, stand_in):
    shop = new_shop().set_up()
    message = (
        "String or binary data would be truncated in column 'Copy'. Truncated value: 'hunter2'."
    )
    stand_in.script = lambda sql: sql.startswith("UPDATE") and (2628, message)
    assert shop.findings(status=1)[0]["summary"].endswith("in column 'Copy'")


def test_a_server_that_falls_silent_is_given_up(stand_in, postrider):
    stand_in.script = lambda _: stand_in.batches and HANG
    error = postrider(*ADOPT, "--db", stand_in.url, "--db-timeout=1s", status=None).stderr
    assert "timeout" in error.lower() or "timed out" in error
