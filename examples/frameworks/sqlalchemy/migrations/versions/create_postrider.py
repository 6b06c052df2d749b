"""Create Postrider's tables."""

from alembic import op

import outbox

revision = "postrider"
down_revision = None


def upgrade() -> None:
    outbox.migrate(op.get_bind())


def downgrade() -> None:
    """The tables stay, since they may hold messages that are not yet delivered."""
