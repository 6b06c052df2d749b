// What a connection sets on its server, and what it asks about it.
#include <fmt/core.h>

#include <utility>

#include "databases/postgres/connection.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {

void Connection::prepare_settings(const Target& target) {
  const bool is_local = purpose_ != Purpose::replication;
  const std::string set = is_local ? "SET LOCAL " : "SET ";
  const Value timeout = std::to_string(timeout_.count());
  const Value path = target.search_path.empty() ? Value() : Value(target.search_path);
  // Otherwise a statement that we gave up on would go on, and keep its locks.
  std::vector<std::string> settings{set + "statement_timeout = " + timeout.text()};
  if (purpose_ == Purpose::transact) {
    // No SELECT without need, since that would take the transaction's snapshot.
    settings.push_back(set + "extra_float_digits = 3");
    if (!path.is_null())
      settings.push_back(bind("SELECT pg_catalog.set_config('search_path', $1, true)", Row{path}));
  } else {
    if (server_version() >= 170000) settings.push_back(set + "transaction_timeout = 0");
    std::string_view ours = sql::settings;
    ours.remove_prefix(ours.find("SELECT"));
    settings.push_back(bind(ours, Row{timeout, path, is_local ? "true" : "false"}));
  }
  if (is_local) {
    settings_ = std::move(settings);
    return;
  }
  // No pooler carries a stream, and its commands cannot be in a transaction.
  run_script("SET default_transaction_isolation = 'read committed'; SET idle_session_timeout = 0");
  for (const std::string& setting : settings) run_script(setting);
}

detail::PooledConnection::Survey Connection::survey() {
  const Rows found = run({.sql = sql::statement("reports/survey")});
  is_on_standby_ = found.boolean(0, 3);
  is_read_only_ = found.boolean(0, 4);
  const bool has_changed = stored_read_only_ != found.text(0, 5);
  stored_read_only_ = found.text(0, 5);
  return {{"postgresql " + found.text(0, 0),
           found.integer(0, 1),
           found.integer(0, 2),
           {found.text(0, 6), found.integer(0, 7)}},
          is_read_only_ || has_changed};
}

std::string_view Connection::why_read_only() const {
  return is_on_standby_  ? "this server is a standby"
         : is_read_only_ ? "this database is read-only, since default_transaction_read_only is on"
                         : "";
}

void Connection::require_writable() {
  if (why_read_only().empty()) return;
  lost_ = true;
  throw TransientError(fmt::format("{}; use the primary", why_read_only()), "25006");
}

}  // namespace postrider::postgres
