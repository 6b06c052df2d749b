#include "databases/sqlite/schema.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>

#include "base/text.hpp"
#include "sqlite_sql.hpp"

namespace postrider::sqlite {
namespace {

/// Whether the tables, their own rows and the views are as the last migration left them.
bool is_intact(Executor& db, const std::string& question) try {
  return !db.collect(question, {}).rows.empty();
} catch (const SchemaError&) {
  return false;
}

// The table's limits count stored bytes, and payloads must come back as they went in.
void require_utf8(Executor& db) {
  if (!db.finds_row("SELECT 1 FROM pragma_encoding WHERE encoding = 'UTF-8'")) {
    throw SchemaError("this database is in UTF-16; dump it and load it into one in UTF-8");
  }
}

/// A trigger's inner semicolons leave the ends of lines, so that a tool can split at the others.
std::string with_triggers_unsplit(std::string script) {
  for (std::size_t at = 0; (at = script.find("\nCREATE TRIGGER ", at)) != std::string::npos; ++at) {
    const std::size_t size = script.find("\nEND;", at) + 1 - at;
    script.replace(at, size, detail::replace_all(script.substr(at, size), ";\n", "\n; "));
  }
  return script;
}

}  // namespace

Schema::Schema(File& file) : detail::Schema(sql::statement), file_(file) {}

Result Schema::look_up(const std::string& question) {
  return file_.borrow_reader()->collect(question, {});
}

void Schema::apply(bool is_current) {
  const std::string question = file("is_intact");
  if (is_current && is_intact(*file_.borrow_reader(), question)) return;
  const Borrowed db = file_.begin_unit();
  if (is_intact(*db, question)) return;
  require_utf8(*db);
  if (is_intact(*db, "SELECT 1 FROM postrider_routines")) {
    for (const Row& drop : db->collect(file("drop_former_views"), {}).rows) {
      db->run_script(drop[0].text());
    }
  }
  db->run_script(script(0));
  db->commit();
}

std::string Schema::assemble(const std::vector<std::string>& migrations) const {
  return with_triggers_unsplit(fmt::format("{}{}{}", file("begin_migration"),
                                           fmt::join(migrations, ""), file("finish_migration")));
}

bool Schema::is_disk_full() {
  constexpr std::uintmax_t room_for_a_checkpoint = std::uintmax_t{64} * 1024;
  const Borrowed db = file_.borrow_reader();
  return std::filesystem::space(sqlite3_db_filename(db->handle(), "main")).available <
         room_for_a_checkpoint;
}

void Schema::grant(detail::Role /*role*/, const std::string& /*grantee*/) {
  throw ConfigError("SQLite has no roles to grant to; set the permissions of the file instead");
}

}  // namespace postrider::sqlite
