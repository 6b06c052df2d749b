from django.db import migrations

from .. import outbox


class Migration(migrations.Migration):
    # Going back leaves Postrider's tables, since they may hold messages that are not yet delivered.
    operations = (migrations.RunPython(outbox.migrate, migrations.RunPython.noop, atomic=False),)
