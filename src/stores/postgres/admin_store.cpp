#include <algorithm>
#include <string>
#include <vector>

#include "postgres_sql.hpp"
#include "stores/postgres/parts.hpp"

namespace postrider::postgres {
namespace {

using detail::DeadFilter;
using detail::DeadLetter;

constexpr Server::Caller as_admin = Server::Caller::admin;

Server::Call filtered(const char* sql, const DeadFilter& filter) {
  // An id that is no UUID matches nothing.
  std::vector<std::string> ids;
  for (const std::string& id : filter.ids) {
    if (const auto uuid = parse_uuid(id)) ids.push_back(*uuid);
  }
  return {sql,
          {filter.ids.empty() ? Value() : Value(array_of(ids)), filter.destination, filter.type,
           filter.key, filter.error, time_value(filter.since), time_value(filter.until)}};
}

class PostgresAdminStore final : public detail::AdminStore {
 public:
  explicit PostgresAdminStore(Server& server) : server_(server) {}

  std::vector<DestinationStatus> status() override {
    const Rows rows = server_.read(as_admin, {sql::status});
    std::vector<DestinationStatus> all;
    for (int row = 0; row < rows.size(); ++row) {
      all.push_back({.name = rows.text(row, 0),
                     .pending = rows.integer(row, 1),
                     .delayed = rows.integer(row, 2),
                     .retrying = rows.integer(row, 3),
                     .blocked = rows.integer(row, 4),
                     .dead = rows.integer(row, 5),
                     .paused = rows.boolean(row, 7),
                     .last_error = rows.optional_text(row, 8)});
      if (rows.is_null(row, 6)) continue;
      all.back().oldest_pending_age = std::max(Duration(rows.integer(row, 6)), Duration::zero());
    }
    return all;
  }

  std::vector<DeadLetter> list_dead(const DeadFilter& filter, std::size_t limit) override {
    Server::Call call = filtered(sql::list_dead, filter);
    call.parameters.push_back(size_value(limit));
    const Rows rows = server_.read(as_admin, call);
    std::vector<DeadLetter> letters;
    letters.reserve(static_cast<std::size_t>(rows.size()));
    for (int row = 0; row < rows.size(); ++row) {
      letters.push_back({.destination = rows.text(row, 0),
                         .id = rows.text(row, 1),
                         .type = rows.text(row, 2),
                         .key = rows.optional_text(row, 3),
                         .attempts = static_cast<int>(rows.integer(row, 4)),
                         .error = rows.text(row, 5),
                         .died_at = rows.time(row, 6)});
    }
    return letters;
  }

  std::int64_t count_dead(const DeadFilter& filter) override {
    const char* const sql = "SELECT count(*) FROM postrider.find_dead($1, $2, $3, $4, $5, $6, $7)";
    return server_.read(as_admin, filtered(sql, filter)).integer(0, 0);
  }

  std::int64_t replay(const DeadFilter& filter) override { return change(sql::replay, filter); }
  std::int64_t discard(const DeadFilter& filter) override { return change(sql::discard, filter); }

 private:
  /// `sql` gives a count for each destination.
  std::int64_t change(const char* sql, const DeadFilter& filter) {
    const Rows rows = server_.write(filtered(sql, filter));
    std::int64_t changed = 0;
    for (int row = 0; row < rows.size(); ++row) changed += rows.integer(row, 0);
    return changed;
  }

  Server& server_;
};

}  // namespace

std::unique_ptr<detail::AdminStore> make_admin_store(Server& server) {
  return std::make_unique<PostgresAdminStore>(server);
}

}  // namespace postrider::postgres
