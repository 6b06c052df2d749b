find_package(SQLite3 3.37 REQUIRED)
postrider_library(sqlite PUBLIC postrider::core SQLite::SQLite3)
postrider_embed_sql(postrider_sqlite sqlite_sql.hpp postrider::sqlite::sql)
