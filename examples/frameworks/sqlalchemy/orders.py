"""Places one order, whose total is the argument. DATABASE_URL names the database."""

import os
import sys
import uuid

from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

import outbox

engine = create_engine(os.environ["DATABASE_URL"])


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[uuid.UUID] = mapped_column(primary_key=True)
    total: Mapped[int]


def place_order(session: Session, total: int) -> Order:
    order = Order(id=uuid.uuid4(), total=total)
    session.add(order)
    outbox.enqueue(session, "OrderPlaced", {"total": total}, key=order.id)
    return order


if __name__ == "__main__":
    with Session(engine) as session, session.begin():
        place_order(session, int(sys.argv[1]))
