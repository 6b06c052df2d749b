import pytest

from tests.failures.outbox import Outbox
from tools.harness.queues import Queue


@pytest.fixture
def outbox(database_url, start):
    """On each kind of database in turn."""
    return Outbox(database_url, start)


@pytest.fixture
def postgres_outbox(postgres_url, start):
    return Outbox(postgres_url, start)


@pytest.fixture
def sqlite_outbox(sqlite_url, start):
    return Outbox(sqlite_url, start)


@pytest.fixture(params=["classic", "quorum"])
def queue_kind(request):
    return request.param


@pytest.fixture(params=["webhook", "classic", "quorum"])
def sink(request):
    """Each kind of destination in turn. It has a `url`, and tells what `arrived()`."""
    if request.param == "webhook":
        yield request.getfixturevalue("webhook")
    else:
        with Queue(request.getfixturevalue("amqp_url"), request.param) as queue:
            yield queue
