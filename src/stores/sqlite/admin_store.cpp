#include "stores/sqlite/admin_store.hpp"

#include <algorithm>
#include <limits>
#include <map>

#include "core/headers.hpp"
#include "sqlite_sql.hpp"
#include "stores/sqlite/functions.hpp"
#include "stores/sqlite/lines.hpp"
#include "stores/sqlite/messages.hpp"

namespace postrider::sqlite {
namespace {

using detail::DeadFilter;
using detail::ParkedState;

void count_backlog(Executor& db, DestinationStatus& status) {
  const auto count = [&](Statement& row, bool is_waiting) {
    row.next();
    if (is_waiting && !row.is_null(1)) {
      status.oldest_pending_age = std::max(status.oldest_pending_age.value_or(Duration::zero()),
                                           std::chrono::floor<Duration>(now() - row.time(1)));
    }
    return row.integer(0);
  };
  const auto parked = [&](ParkedState state) {
    Statement row = db.query(sql::count_parked, {status.name, to_string(state)});
    return count(row, state == ParkedState::retrying || state == ParkedState::blocked);
  };
  Statement uncovered =
      db.query(std::string(sql::uncovered) + sql::count_pending, {status.name, time_value(now())});
  status.pending = count(uncovered, true);
  status.delayed = uncovered.integer(2) + parked(ParkedState::delayed);
  status.retrying = parked(ParkedState::retrying);
  status.blocked = parked(ParkedState::blocked);
  status.dead = parked(ParkedState::dead);
}

/// Runs `select` over the dead letters that match. `more` are its own parameters, from $8.
Statement query_dead(Executor& db, const DeadFilter& filter, const char* select,
                     Executor::Parameters more = {}) {
  Headers ids;
  for (const std::string& id : filter.ids) ids[id];
  std::vector<Value> parameters{ids.empty() ? Value() : Value(detail::encode_headers(ids)),
                                filter.destination,
                                filter.type,
                                filter.key,
                                filter.error,
                                time_value(filter.since),
                                time_value(filter.until)};
  parameters.insert(parameters.end(), more);
  return db.open(std::string(sql::matching_dead) + select, parameters);
}

std::int64_t change_dead(File& file, const DeadFilter& filter, void (Lines::*change)(detail::Seq)) {
  const Borrowed db = file.begin_write();
  std::map<std::string, std::vector<detail::Seq>> by_destination;
  std::int64_t count = 0;
  for (Statement row = query_dead(*db, filter, sql::dead_rows); row.next(); ++count) {
    by_destination[row.bytes(0)].push_back(row.integer(1));
  }
  for (const auto& [destination, rows] : by_destination) {
    Lines lines(*db, destination);
    for (const detail::Seq seq : rows) (lines.*change)(seq);
    lines.settle();
    db->change(sql::revoke_leases, {destination});
  }
  db->commit();
  return count;
}

}  // namespace

std::vector<DestinationStatus> AdminStore::status() {
  const Borrowed db = file_.begin_read();
  std::vector<DestinationStatus> all;
  for (Statement row = db->query(sql::destination_health); row.next();) {
    all.push_back(
        {.name = row.bytes(0), .paused = row.integer(1) != 0, .last_error = row.optional_text(2)});
    count_backlog(*db, all.back());
  }
  return all;
}

std::vector<detail::DeadLetter> AdminStore::list_dead(const DeadFilter& filter, std::size_t limit) {
  const Borrowed db = file_.begin_read();
  const auto most = std::min<std::uint64_t>(limit, std::numeric_limits<std::int64_t>::max());
  std::vector<detail::DeadLetter> letters;
  for (Statement row = query_dead(*db, filter, sql::list_dead, {most}); row.next();) {
    letters.push_back({row.bytes(0), row.text(1), row.text(2), row.optional_text(3),
                       static_cast<int>(row.integer(4)), row.text(5), row.time(6)});
  }
  return letters;
}

std::int64_t AdminStore::count_dead(const DeadFilter& filter) {
  const Borrowed db = file_.begin_read();
  Statement row = query_dead(*db, filter, sql::count_dead);
  row.next();
  return row.integer(0);
}

std::int64_t AdminStore::replay(const DeadFilter& filter) {
  return change_dead(file_, filter, &Lines::replay);
}

std::int64_t AdminStore::discard(const DeadFilter& filter) {
  return change_dead(file_, filter, &Lines::unpark);
}

}  // namespace postrider::sqlite
