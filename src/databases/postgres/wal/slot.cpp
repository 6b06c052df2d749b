#include "databases/postgres/wal/slot.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <set>
#include <thread>
#include <utility>

#include "base/log.hpp"
#include "databases/cells.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

template <class Failure>
void throw_if(const std::optional<detail::Finding>& fault) {
  if (fault) throw Failure(fmt::format("{}; {}", fault->summary, fault->fix));
}

}  // namespace

Slot::Slot(Server& server, std::string destination, const detail::WalRequest& request)
    : server_(server),
      destination_(std::move(destination)),
      keeps_rows_(request.keeps_rows),
      state_(read_state()),
      publication_(server, state_.name, request),
      coverage_(server, destination_, publication_, keeps_rows_) {}

Slot::State Slot::read_state() const {
  const Result found = server_.report(sql::slot_state, {destination_});
  if (found.rows.empty())
    throw ConfigError(fmt::format("destination {:?} is no longer on record", destination_));
  detail::Cells row(found.rows.front());
  return {row.text(), row.flag(), row.flag(),   row.text(),
          row.flag(), row.flag(), row.number(), row.number()};
}

void Slot::refresh() {
  state_ = read_state();
  publication_.refresh();
  coverage_.refresh();
}

void Slot::publish() {
  if (state_.wal_level != "logical") {
    throw ConfigError(
        R"(reading the WAL needs wal_level = logical. Set it and restart the server, or set mode = "poll")");
  }
  if (state_.is_recorded || state_.exists) return;
  throw_if<ConfigError>(publication_.obstacle());
  publication_.state().id == 0 ? publication_.create() : publication_.restore();
  refresh();
}

void Slot::create() {
  if (state_.is_recorded) return;
  const char* const busy = "another relay is still creating the replication slot";
  if (state_.exists && !state_.is_usable) throw TransientError(busy);
  coverage_.begin();
  try {
    // It waits for the transactions that are open. Only a failover slot outlives a promotion.
    if (!state_.exists) {
      const ConnectionPool::Borrowed connection = server_.borrow();
      connection->run_script(
          fmt::format("SELECT pg_create_logical_replication_slot('{}', 'pgoutput', false, false{})",
                      name(), connection->server_version() >= 170000 ? ", true" : ""));
    }
  } catch (const DatabaseError& error) {
    if (error.code() == "42710") throw TransientError(busy);
    throw;
  }
  state_ = read_state();
  allow(position(), 0);
  server_.write(
      {"UPDATE postrider.destinations SET has_slot = true WHERE id = $1", {destination_}});
  refresh();
}

void Slot::repair(detail::WalRepair repair) {
  if (repair == detail::WalRepair::none || !state_.is_recorded) return;
  const bool accepts_loss = repair == detail::WalRepair::all;
  const auto accept = [&](const detail::Finding& loss) {
    detail::log({LogLevel::warning,
                 "going on with the rows that are left",
                 {{"destination", destination_}, {"reason", loss.summary}}});
  };
  throw_if<IntegrityError>(publication_.obstacle());
  if (const auto loss = lost(); loss && accepts_loss) {
    accept(*loss);
    server_.write({sql::discard_slot, {destination_}});
    return refresh();
  }
  throw_if<IntegrityError>(lost());
  if (!coverage_.is_on_record()) coverage_.begin();
  publication_.restore();
  const std::vector<Lapse> lapses = review();
  if (!accepts_loss || lapses.empty()) return;
  if (const auto loss = coverage_.loss(lapses)) accept(*loss);
  coverage_.accept_loss();
}

// The WAL from while a publication was missing cannot be decoded, so its slot is lost with it.
std::optional<detail::Finding> Slot::lost() const {
  const char* const what =
      !state_.exists      ? "replication slot {} is gone"
      : !state_.is_usable ? "replication slot {} was given up, as for keeping too much WAL"
      : state_.position > coverage_.confirmed().value_or(state_.position)
          ? "replication slot {} was moved or made anew by something other than a relay"
      : coverage_.is_publication_lost() ? "publication {} was dropped"
                                        : nullptr;
  if (what == nullptr) return std::nullopt;
  return wal_problem(
      fmt::format("the {}, so messages may have been missed",
                  fmt::format(fmt::runtime(what), name())),
      "to make a new slot and send every row that is pending, run: postrider migrate --config FILE "
      "--force");
}

std::optional<detail::Finding> Slot::fault() const {
  if (auto found = publication_.obstacle()) return found;
  if (!state_.is_recorded) return std::nullopt;
  if (auto found = lost()) return found;
  return coverage_.damage();
}

void Slot::check() {
  refresh();
  // A standby lacks the slot, and may lag in the rest.
  if (!publication_.digest().is_primary)
    throw TransientError("this server is a standby, or read-only; use the primary", "25006");
  throw_if<IntegrityError>(fault());
}

std::vector<Lapse> Slot::review() {
  do {
    check();
    if (!coverage_.is_on_record()) coverage_.begin();
  } while (publish_parts());
  std::vector<Lapse> lapses = coverage_.lapses();
  if (lapses.empty()) coverage_.save();
  return lapses;
}

/// Whether it changed the publication.
bool Slot::publish_parts() {
  std::vector<Member> joined;
  bool has_dropped = false;
  for (const Member& member : publication_.members()) {
    if (member.lacks_entry()) joined.push_back(member);
  }
  if (!joined.empty()) {
    publication_.add(joined);
    return true;
  }
  for (const Member& member : publication_.members()) {
    if (!member.is_part) has_dropped = publication_.try_drop(member) || has_dropped;
  }
  return has_dropped;
}

std::optional<detail::Finding> Slot::loss(std::span<const Lapse> lapses) {
  // The server's counts of deleted rows come up to seconds late, but ANALYZE finds those at once.
  for (const Lapse& lapse : lapses) {
    if (!keeps_rows_ && !lapse.may_lose_rows) server_.borrow()->run_script("ANALYZE " + lapse.name);
  }
  return coverage_.loss(lapses);
}

void Slot::require_no_loss(std::span<const Lapse> lapses) {
  throw_if<IntegrityError>(loss(lapses));
}

void Slot::take_over() {
  server_.report(
      "SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = "
      "$1",
      {name()});
}

void Slot::wait_for_writers() {
  const std::string tables = array_of(publication_.members(), &Member::id);
  const auto writers = [&] {
    std::set<std::string> found;
    for (const Row& row : server_.report(sql::table_writers, {tables}).rows) {
      found.insert(row[0].text());
    }
    return found;
  };
  const auto deadline = std::chrono::steady_clock::now() + server_.timeout();
  for (std::set<std::string> awaited = writers(); !awaited.empty();) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw TransientError("waiting for an open transaction on the table, to read its backlog");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const std::set<std::string> open = writers();
    std::erase_if(awaited, [&](const std::string& writer) { return !open.contains(writer); });
  }
}

void Slot::allow(std::uint64_t lsn, std::optional<std::int64_t> swept_xid) {
  server_.write(
      {sql::allow_slot,
       {destination_, static_cast<std::int64_t>(lsn), swept_xid ? Value(*swept_xid) : Value()}});
}

std::int64_t Slot::oldest_xid() const { return std::max(state_.oldest_xid, coverage_.first_xid()); }

}  // namespace postrider::postgres
