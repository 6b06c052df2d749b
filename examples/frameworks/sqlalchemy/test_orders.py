from collections.abc import Callable

from sqlalchemy.orm import Session

from orders import place_order

Enqueued = Callable[[], list[object]]


def test_an_order_is_announced(session: Session, enqueued: Enqueued) -> None:
    order = place_order(session, 125)
    session.commit()
    assert enqueued() == [("OrderPlaced", str(order.id), {"total": 125})]


def test_a_rollback_takes_the_message_along(session: Session, enqueued: Enqueued) -> None:
    place_order(session, 125)
    session.rollback()
    assert enqueued() == []
