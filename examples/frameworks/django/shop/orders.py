from django.db import transaction

from . import outbox
from .models import Order


def place_order(total: int) -> Order:
    with transaction.atomic():
        order: Order = Order.objects.create(total=total)
        outbox.enqueue("OrderPlaced", {"total": total}, key=order.pk)
    return order
