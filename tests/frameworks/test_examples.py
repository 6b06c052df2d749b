"""Each example is copied and run as docs/frameworks.md says, on each database."""

import shutil
import sys
from urllib.parse import urlsplit

import pytest

from tests.docs.pages import snippets
from tests.frameworks.resetting import KINDS, drain
from tests.stored.shop import definitions, kind_of, postrider, script_for, sql
from tools.harness.processes import ROOT, Process
from tools.harness.stored import load_version_1
from tools.harness.waiting import LONG_JOB_SECONDS

EXAMPLES = ROOT / "examples/frameworks"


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
def check_is_whole(url, named_database):
    """The schema is the one that `postrider migrate` makes, but for a test database's mark."""
    new = named_database(kind_of(url).replace("postgresql", "postgres"), "new_")
    postrider(new, "migrate")

    def check():
        differences = definitions(url) ^ definitions(new)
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
    assert "125" in drain(url)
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
    sqlalchemy.python("orders.py", "125")
    assert "No new upgrade operations" in alembic("check")
    alembic("downgrade", "base")
    alembic("upgrade", "head")
    assert "125" in drain(url)
    assert "2 passed" in sqlalchemy.python("-m", "pytest")


def test_alembic_upgrades(sqlalchemy, url, check_is_whole):
    load_version_1(url)
    before = parked(url)
    sqlalchemy.python("-m", "alembic", "upgrade", "head")
    check_is_whole()
    assert parked(url) == before


def maven_test(spring, *options):
    repository = f"-Dmaven.repo.local={ROOT / 'build/java/spring/repository'}"
    command = ("mvn", "--offline", "--batch-mode", repository, "-DforkCount=0", *options, "test")
    return spring.start(*command)


@pytest.mark.slow
def test_spring(spring, url, check_is_whole):
    maven = maven_test(spring)
    assert maven.wait(LONG_JOB_SECONDS) == 0, maven.output()[-9000:]
    assert "Tests run: 4, Failures: 0, Errors: 0, Skipped: 0" in maven.output()
    check_is_whole()


def test_the_guides_code_is_taken_from_the_examples():
    def flat(code):
        return " ".join(code.split())

    files = [one for one in EXAMPLES.rglob("*") if one.suffix in {".py", ".java"}]
    examples = flat("".join(one.read_text() for one in files))
    shown = snippets("docs/frameworks.md", "python", "java")
    assert len(shown) > 3
    assert [code for code in shown if flat(code) not in examples] == []
