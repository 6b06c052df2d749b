"""Each example is copied and run as docs/frameworks.md says, on each database."""

import os
import shutil
import sys
from urllib.parse import urlsplit

import pytest

from tests.docs.pages import snippets
from tests.frameworks.resetting import KINDS, drain
from tests.stored.shop import definitions, kind_of, postrider, script_for, sql
from tools.harness.processes import ROOT, Process, program
from tools.harness.stored import load_version_1
from tools.harness.waiting import LONG_JOB_SECONDS

EXAMPLES = ROOT / "examples/frameworks"
GUIDE = "docs/frameworks.md"


class Project:
    def __init__(self, folder, name, url, script, own_url):
        self.folder, self.own_url = shutil.copytree(EXAMPLES / name, folder / name), own_url
        (self.folder / script).write_text(script_for(url))

    def start(self, *command):
        quick_start = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        env = {"DATABASE_URL": self.own_url, "MAVEN_OPTS": quick_start}
        return Process(*command, cwd=self.folder, env=env)

    def python(self, *arguments):
        return self.start(sys.executable, *arguments).check()


@pytest.fixture(params=KINDS)
def url(request, named_database):
    return named_database(request.param, "shop_test_")


@pytest.fixture
def check_is_whole(url, new_definitions):
    """The schema is the one that `postrider migrate` makes, but for a test database's mark."""

    def check():
        differences = definitions(url) ^ new_definitions(url)
        assert [one for one in differences if "mend_after_truncate" not in one] == []

    return check


@pytest.fixture
def django(url, tmp_path):
    return Project(tmp_path, "django", url, "shop/migrations/postrider.sql", url)


@pytest.fixture
def sqlalchemy(url, tmp_path):
    own = url.replace("postgresql:", "postgresql+psycopg:").replace("mysql:", "mysql+pymysql:")
    own = own.replace("sqlite:", "sqlite:///")
    return Project(tmp_path, "sqlalchemy", url, "migrations/postrider.sql", own)


@pytest.fixture
def spring(url, tmp_path):
    place, kind = urlsplit(url), kind_of(url).replace("mysql", "mariadb")
    own = f"jdbc:{kind}://{place.hostname}:{place.port}{place.path}?user={place.username}"
    script = "src/main/resources/db/migration/R__postrider.sql"
    return Project(tmp_path, "spring", url, script, f"jdbc:{url}" if kind == "sqlite" else own)


def parked(url):
    return sql(url, "SELECT destination, seq, state FROM postrider.parked ORDER BY 1, 2")


def test_django(django, url, check_is_whole):
    def manage(*arguments):
        return django.python("manage.py", *arguments)

    manage("migrate")
    check_is_whole()
    manage("shell", "-c", "from shop.orders import place_order; place_order(125)")
    assert "No changes" in manage("makemigrations", "--check")
    manage("flush", "--no-input")
    manage("migrate", "shop", "zero")
    manage("migrate")
    assert "OrderPlaced" in drain(url)
    tests = django.start(sys.executable, "manage.py", "test")
    tests.check()
    assert "Ran 4 tests" in tests.log()


def test_django_upgrades_in_the_migrations_transaction(django, url, check_is_whole):
    load_version_1(url)
    before = parked(url)
    if kind_of(url) != "mysql":
        migration = django.folder / "shop/migrations/0001_postrider.py"
        text = migration.read_text()
        migration.write_text(text + "    operations += (migrations.RunSQL('DROP TABLE absent'),)")
        failed = django.start(sys.executable, "manage.py", "migrate")
        assert failed.wait() != 0
        assert "absent" in failed.log()
        assert sql(url, "SELECT version FROM postrider.migrations") == [(1,)]
        migration.write_text(text)
    django.python("manage.py", "migrate")
    check_is_whole()
    assert parked(url) == before


def test_sqlalchemy(sqlalchemy, url, check_is_whole):
    def alembic(*arguments):
        return sqlalchemy.python("-m", "alembic", *arguments)

    assert "2 passed" in sqlalchemy.python("-m", "pytest")
    check_is_whole()
    assert sql(url, "SELECT type FROM postrider.messages") == []
    sqlalchemy.python("orders.py", "125")
    assert "No new upgrade operations" in alembic("check")
    alembic("downgrade", "base")
    alembic("upgrade", "head")
    assert "OrderPlaced" in drain(url)


def test_alembic_upgrades(sqlalchemy, url, check_is_whole):
    load_version_1(url)
    before = parked(url)
    sqlalchemy.python("-m", "alembic", "upgrade", "head")
    check_is_whole()
    assert parked(url) == before


@pytest.mark.parametrize("url", ["sqlite"], indirect=True)
def test_without_its_filter_alembic_would_drop_our_tables(sqlalchemy, url):
    postrider(url, "migrate")
    environment = sqlalchemy.folder / "migrations/env.py"
    environment.write_text(environment.read_text().replace("outbox.include_name", "None"))
    sqlalchemy.python("-m", "alembic", "stamp", "head")
    check = sqlalchemy.start(sys.executable, "-m", "alembic", "check")
    assert check.wait() != 0
    assert "('remove_table', Table('postrider_messages'" in check.output() + check.log()


@pytest.mark.slow
def test_spring(spring, url, check_is_whole):
    """Flyway first upgrades version 1. One of the example's tests then cleans and migrates anew."""
    load_version_1(url)
    for table in "messages", "parked", "inbox", "inbox_dead", "sagas":
        sql(url, f"DELETE FROM postrider.{table}")
    sql(url, "UPDATE postrider.retention SET pruned_through = 0")
    maven = spring.start(
        *("mvn", "--offline", "--batch-mode", "-DforkCount=0", "test"),
        *("-Dspring.flyway.baseline-on-migrate=true", "-Dspring.flyway.baseline-version=0"),
        f"-Dmaven.repo.local={ROOT / 'build/java/spring/repository'}",
    )
    assert maven.wait(LONG_JOB_SECONDS) == 0, maven.output()[-9000:]
    assert "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0" in maven.output()
    check_is_whole()


def test_the_guides_first_example_runs(tmp_path):
    shutil.copytree(EXAMPLES / "django", tmp_path / "examples/frameworks/django")
    commands = f'python() {{ {sys.executable} "$@"; }}\n{snippets(GUIDE, "sh")[0]}'
    path = {"PATH": f"{program('postrider').parent}:{os.environ['PATH']}"}
    assert "OrderPlaced" in Process("bash", "-ec", commands, cwd=tmp_path, env=path).check()


def test_the_guides_code_is_taken_from_the_examples():
    def flat(code):
        return " ".join(code.split())

    files = [one for one in EXAMPLES.rglob("*") if one.suffix in {".py", ".java"}]
    examples = flat("".join(one.read_text() for one in files))
    shown = snippets(GUIDE, "python", "java")
    assert len(shown) > 3
    assert [code for code in shown if flat(code) not in examples] == []
