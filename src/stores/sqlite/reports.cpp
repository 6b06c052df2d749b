#include <fmt/core.h>

#include "sqlite_sql.hpp"
#include "stores/sqlite/admin.hpp"

namespace postrider::sqlite {

std::string on_messages(std::string_view rest, bool by_id) {
  // In one statement for both cases, SQLite would use the index of ids in neither.
  const char* const ids = by_id ? "id IN (SELECT value FROM json_each($1))" : "true";
  return fmt::format(
      "WITH named AS NOT MATERIALIZED (SELECT * FROM postrider_messages WHERE {})\n{},\n{}{}", ids,
      sql::matching_messages, sql::unparked, rest);
}

detail::Reports make_reports(File& file) {
  const std::string dead = sql::matching_dead;
  const std::string failing = sql::failing;
  return {{.clock = "SELECT postrider_now(0)",
           .destinations = sql::overview,
           .backlog = sql::backlog,
           .lanes = sql::lanes,
           .blocked_keys = failing + sql::blocked_keys,
           .failures = failing + sql::failures,
           .consumers = sql::consumers,
           .open_transactions = "",
           .list_dead = dead + sql::list_dead,
           .count_dead = dead + "SELECT count(*) FROM matching",
           .group_dead = dead + sql::group_dead,
           .dead_message = sql::dead_message,
           .find_messages = on_messages(sql::find_messages, false),
           .find_messages_by_id = on_messages(sql::find_messages, true),
           .standings = fmt::format("WITH\n{}{}", sql::unparked, sql::standings),
           .consumer_standings = sql::consumer_standings,
           .any_copy = sql::any_copy,
           .read_log = sql::read_ranges,
           .last_seq = "SELECT last_seq FROM postrider_log",
           .audit = sql::audit,
           .retention = "SELECT messages_ms, inbox_ms, audit_ms, archived, pruned_through "
                        "FROM postrider_retention",
           .prunable = sql::prunable,
           .due_replays = sql::due_replays},
          [&file](const std::string& sql, const std::vector<Value>& parameters) {
            return file.begin_read()->collect(sql, parameters);
          }};
}

}  // namespace postrider::sqlite
