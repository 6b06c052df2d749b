from alembic import context

import outbox
from orders import Base, engine

with engine.begin() as connection:
    context.configure(connection, target_metadata=Base.metadata, include_name=outbox.include_name)
    context.run_migrations()
