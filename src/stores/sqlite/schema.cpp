#include "stores/sqlite/schema.hpp"

#include <array>

#include "sqlite_sql.hpp"

namespace postrider::sqlite {
namespace {

// A released migration never changes. Each ends by adding its row to postrider_migrations.
auto migrations() { return std::array{sql::version_1}; }

detail::SchemaVersion read_version(Executor& db) {
  if (!db.finds_row(sql::has_schema)) return {};
  Statement row = db.query(sql::schema_version);
  if (!row.next()) return {};
  return {static_cast<int>(row.integer(0)), static_cast<int>(row.integer(1))};
}

// The table's limits count stored bytes, and payloads must come back as they went in.
void require_utf8(Executor& db) {
  if (!db.finds_row("SELECT 1 FROM pragma_encoding WHERE encoding = 'UTF-8'")) {
    throw SchemaError("this database is in UTF-16; dump it and load it into one in UTF-8");
  }
}

}  // namespace

int Schema::latest_version() const { return static_cast<int>(migrations().size()); }

int Schema::installed_version() {
  try {
    return read_version(*file_.begin_read()).installed;
  } catch (const SchemaError&) {
    return 0;  // there is no file yet
  }
}

void Schema::check() {
  detail::require_usable(read_version(*file_.begin_read()), latest_version());
}

void Schema::migrate() {
  const Borrowed db = file_.begin_unit();
  const detail::SchemaVersion found = read_version(*db);
  if (!detail::needs_migration(found, latest_version())) return;
  require_utf8(*db);
  db->run_script(detail::migrations_after(found.installed, migrations()));
  db->commit();
}

std::string Schema::script(int from) const {
  const std::string steps = detail::migrations_after(from, migrations());
  if (steps.empty()) return {};
  return "PRAGMA journal_mode = WAL;\nBEGIN IMMEDIATE;\n\n" + steps + "\nCOMMIT;\n";
}

void Schema::grant(detail::Role /*role*/, const std::string& /*grantee*/) {
  throw ConfigError("SQLite has no roles to grant to; set the permissions of the file instead");
}

}  // namespace postrider::sqlite
