#include "databases/mysql/turns.hpp"

#include <fmt/core.h>

namespace postrider::mysql {

detail::Seq wait_to_number(Connection& db) {
  const Result turn = db.run("SELECT last_seq FROM postrider_log FOR UPDATE");
  if (turn.rows.empty()) throw_row_deleted("postrider_log");
  return turn.scalar().integer();
}

std::optional<detail::Seq> try_to_number(Connection& db) {
  const Result turn = db.run("SELECT last_seq FROM postrider_log FOR UPDATE SKIP LOCKED");
  return turn.rows.empty() ? std::nullopt : std::optional(turn.scalar().integer());
}

void wait_to_write(Connection& db) {
  if (db.run("SELECT 1 FROM postrider_retention FOR UPDATE").rows.empty())
    throw_row_deleted("postrider_retention");
}

void throw_row_deleted(std::string_view table) {
  throw IntegrityError(
      fmt::format("the row of the table {} was deleted. Run: postrider migrate --db URL", table));
}

}  // namespace postrider::mysql
