"""Create the table of orders."""

import sqlalchemy as sa
from alembic import op

revision = "orders"
down_revision = "postrider"


def upgrade() -> None:
    op.create_table(
        "orders",
        sa.Column("id", sa.Uuid, primary_key=True),
        sa.Column("total", sa.Integer, nullable=False),
    )


def downgrade() -> None:
    op.drop_table("orders")
