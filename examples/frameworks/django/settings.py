"""The database is the one in DATABASE_URL, which is also the URL that postrider takes."""

import os
from typing import Any
from urllib.parse import unquote, urlsplit

url = urlsplit(os.environ["DATABASE_URL"])
database: dict[str, Any]
if url.scheme == "sqlite":
    # The relay writes to the file too, so a transaction must take the write lock when it begins.
    options = {"transaction_mode": "IMMEDIATE", "timeout": 30}
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": url.path, "OPTIONS": options}
else:
    database = {
        "ENGINE": f"django.db.backends.{url.scheme}",
        "NAME": url.path[1:],
        "HOST": url.hostname,
        "PORT": url.port,
        "USER": unquote(url.username or ""),
        "PASSWORD": unquote(url.password or ""),
    }
if url.scheme == "mysql":
    import pymysql

    pymysql.install_as_MySQLdb()

DATABASES = {"default": database}
INSTALLED_APPS = ["shop"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
