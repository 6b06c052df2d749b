#include "databases/engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace postrider::detail {
namespace {

/// MySQL's `$list2` counts as `$2`.
std::size_t highest_parameter(std::string_view sql) {
  std::size_t highest = 0;
  for (std::size_t mark = sql.find('$'); mark != sql.npos; mark = sql.find('$')) {
    sql.remove_prefix(
        std::min(sql.find_first_not_of("abcdefghijklmnopqrstuvwxyz", mark + 1), sql.size()));
    std::size_t number = 0;
    std::from_chars(sql.data(), sql.data() + sql.size(), number);
    highest = std::max(highest, number);
  }
  return highest;
}

}  // namespace

std::span<const Value> used_by(std::string_view statement, std::span<const Value> parameters) {
  return parameters.first(std::min(highest_parameter(statement), parameters.size()));
}

Result run_each(std::string_view sql, std::span<const Value> parameters, const RunStatement& run) {
  Result last;
  while (sql.find_first_not_of(" \n") != sql.npos) {
    const std::string_view statement = sql.substr(0, sql.find(";\n"));
    last = run(statement, used_by(statement, parameters));
    sql.remove_prefix(std::min(statement.size() + 2, sql.size()));
  }
  return last;
}

// Rows may have payloads, which are not kept twice.
void Work::Driver::scan(std::string_view sql, const Row& parameters, const Take& take) {
  Result found = query(sql, parameters);
  for (Row& row : found.rows) {
    if (!take(std::exchange(row, {}))) return;
  }
}

void Work::Driver::defer(std::string_view sql, const Row& parameters) {
  if (is_called_off) return;
  const Result result = query(sql, parameters);
  if (!result.rows.empty() && result.columns.front() == "problem") {
    throw IntegrityError(result.rows[0][0].text());
  }
}

void Work::Driver::only_if(std::string_view sql, const Row& parameters) {
  const Value met = query(sql, parameters).scalar();
  is_called_off = met.is_null() || !met.boolean();
}

Result Work::Driver::finish(std::string_view sql, const Row& parameters) {
  Result result = query(sql, parameters);
  commit();
  return result;
}

Seq Engine::checked_last_seq(const Work& work, Seq passed) {
  const Seq last = last_seq(work);
  if (passed > last) {
    throw IntegrityError(
        fmt::format("a lane has passed seq {}, but the outbox ends at {}, so new messages would be "
                    "skipped. Was the database restored under a running relay?",
                    passed, last));
  }
  return last;
}

}  // namespace postrider::detail
