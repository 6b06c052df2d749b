#include "sources/mapping/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <thread>

#include "base/transformed.hpp"
#include "sources/mapping/statements/marking.hpp"
#include "sources/mapping/statements/survey.hpp"

namespace postrider::tables {
namespace {

using detail::Finding;

constexpr std::size_t most_tried_rows = 100;
constexpr int most_tries_of_locked_rows = 10;
constexpr Duration pause_for_locked_rows{30};

std::string fix_for_denial(const Mapping& mapping, std::string_view error) {
  const TableSql& sql = mapping.sql();
  const std::string grantee = sql.tables().execute(sql.syntax().grantee, {}).scalar().text();
  if (error.find("row-level security") != std::string_view::npos)
    return fmt::format("ALTER ROLE {} BYPASSRLS", grantee);
  // PostgreSQL locks a row only for one who may update it.
  return fmt::format("GRANT SELECT, UPDATE{} ON {} TO {}",
                     mapping.table().delete_delivered ? ", DELETE" : "", mapping.quoted_name(),
                     grantee);
}

std::vector<std::string> first_cells(const std::vector<Row>& rows) {
  return detail::transformed(rows, [](const Row& row) { return row[0].text(); });
}

/// Returns the ids of those that it has tried. In a shared table it passes over locked ones.
std::vector<std::string> try_rows(const Mapping& mapping, Select rows) {
  if (mapping.is_shared()) rows.locking = Locking::claim;
  const auto transaction = mapping.tables().begin(detail::Tables::Purpose::write);
  std::vector<std::string> row_ids =
      first_cells(transaction->execute(mapping.sql().select(rows), {}).rows);
  try_marking(mapping, *transaction, row_ids);
  return row_ids;
}

// The very row that cannot be marked is locked for a moment whenever a relay tries it again.
void try_first_rows(const Mapping& mapping) {
  Select rows = mapping.waiting_ids(false);
  rows.arrangement.clear();
  rows.limit = most_tried_rows;
  std::vector<std::string> untried;
  if (mapping.is_shared()) untried = first_cells(mapping.sql().rows(rows));
  for (int tries = 1;; ++tries) {
    for (const std::string& row_id : try_rows(mapping, rows)) std::erase(untried, row_id);
    if (untried.empty() || tries == most_tries_of_locked_rows) return;
    std::this_thread::sleep_for(pause_for_locked_rows);
    rows = mapping.waiting_by_id(untried);
  }
}

void add_advice(const Mapping& mapping, std::vector<Finding>& findings) {
  const std::string index = mapping.table().reading == Reading::poll ? missing_index(mapping) : "";
  if (!index.empty())
    findings.push_back({"table", Finding::Level::warning, "each poll reads all of it", index});
  if (findings.empty()) findings.push_back({"table", Finding::Level::ok, "it fits its mapping"});
  if (auto warning = waiting_for_writers(mapping)) findings.push_back(std::move(*warning));
}

}  // namespace

std::optional<Finding> marking_problem(const Mapping& mapping) {
  Finding problem{"marking", Finding::Level::problem, "",
                  "mend that in the table, or write what it expects under delivered"};
  bool has_rights = false;
  try {
    static_cast<void>(mapping.sql().rows(mapping.sample(0)));
    try_rights(mapping, *mapping.tables().begin(detail::Tables::Purpose::write));
    has_rights = true;
    if (mapping.is_marked()) try_first_rows(mapping);
    return std::nullopt;
  } catch (const TransientError& error) {
    return Finding{"marking", Finding::Level::warning,
                   fmt::format("it could not be tried: {}", error.what()),
                   "try again, on the primary"};
  } catch (const DatabaseError& error) {
    problem.summary = error.what();
    // Once the table's own statements pass, a denial comes from what a trigger touches.
    if (is_denial(error) && !has_rights) problem.fix = fix_for_denial(mapping, error.what());
  } catch (const Error& error) {
    problem.summary = error.what();
  }
  return problem;
}

Stage stage_of(const detail::Reports& reports, std::optional<Start> start) {
  const auto recorded = reports.destinations();
  if (!recorded.empty() && recorded.front().delivered > 0) return Stage::running;
  return start == Start::now ? Stage::takeover_from_now : Stage::takeover;
}

void add_backlog(const Mapping& mapping, const Select& rows, const Row& parameters,
                 DestinationStatus& status) {
  const TableSql& sql = mapping.sql();
  const Row counts = sql.tables().execute(sql.select(mapping.backlog(rows)), parameters).rows.at(0);
  status.pending += counts[1].integer();
  status.delayed += counts[0].integer() - counts[1].integer();
  status.estimated =
      status.estimated || rows.limit == static_cast<std::size_t>(counts[0].integer());
  if (const std::optional<Time> oldest = read_time(counts[2])) {
    status.oldest_pending_age = std::max(status.oldest_pending_age.value_or(Duration::zero()),
                                         floor<Duration>(read_time(counts[3]).value() - *oldest));
  }
}

void add_waiting_rows(const Mapping& mapping, const std::string& destination_id,
                      DestinationStatus& status, std::int64_t most_rows) {
  Select rows = mapping.unparked(false);
  rows.limit = static_cast<std::size_t>(most_rows);
  if (mapping.is_marked()) add_backlog(mapping, rows, {destination_id}, status);
}

std::vector<Finding> diagnose(detail::Tables& tables, const Table& table, Stage stage,
                              const std::function<std::vector<Finding>(const Mapping&)>& more) try {
  const Mapping mapping(tables, table);
  std::vector<Finding> findings;
  if (std::optional<Finding> problem = marking_problem(mapping)) findings.push_back(*problem);
  try {
    for (std::string& objection : objections(mapping, stage))
      findings.push_back({"table", Finding::Level::problem, "a relay would refuse to start",
                          std::move(objection)});
  } catch (const DatabaseError& error) {
    if (findings.empty() || !is_denial(error)) throw;
  }
  add_advice(mapping, findings);
  if (more) std::ranges::move(more(mapping), std::back_inserter(findings));
  // Another program's publication can stop the marks, even in a table that is polled.
  if (tables.syntax().has_wal && mapping.is_marked()) {
    const bool deletes = table.delete_delivered;
    std::ranges::move(
        tables.wal().examine_replica_identity(mapping.quoted_name(), !deletes, deletes),
        std::back_inserter(findings));
  }
  return findings;
} catch (const detail::UnfitDriver& error) {
  return {{"table", Finding::Level::problem, error.what(), "do that wherever a relay runs"}};
} catch (const ConfigError& error) {
  return {{"table", Finding::Level::problem, error.what(), "see what postrider adopt makes of it"}};
}

}  // namespace postrider::tables
