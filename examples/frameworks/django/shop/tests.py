from django.db import transaction
from django.test import TestCase, TransactionTestCase

from . import outbox
from .orders import place_order
from .outbox_testing import enqueued, reset_outbox


class OrderTests(TestCase):
    """Django rolls each of these back, along with its messages."""

    def test_an_order_is_announced(self) -> None:
        order = place_order(125)
        self.assertEqual(enqueued(), [("OrderPlaced", str(order.pk), {"total": 125})])


class CommittingTests(TransactionTestCase):
    """These commit, and Django then empties only the tables of its models."""

    def setUp(self) -> None:
        reset_outbox()
        self.addCleanup(reset_outbox)

    def test_a_commit_keeps_the_message(self) -> None:
        place_order(125)
        self.assertEqual(len(enqueued()), 1)

    def test_a_message_needs_a_transaction(self) -> None:
        with self.assertRaises(transaction.TransactionManagementError):
            outbox.enqueue("OrderPlaced", {})

    def test_a_rollback_takes_the_message_along(self) -> None:
        with transaction.atomic():
            place_order(125)
            transaction.set_rollback(True)
        self.assertEqual(enqueued(), [])
