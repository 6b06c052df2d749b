// What `doctor` says of a source that is read from the WAL.
#include <fmt/core.h>

#include "databases/cells.hpp"
#include "databases/postgres/parts.hpp"
#include "databases/postgres/wal/access.hpp"
#include "databases/postgres/wal/slot.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

using MaybeFinding = std::optional<detail::Finding>;

struct WalServer {
  std::string wal_level;
  std::string role;
  bool has_replication;
  bool is_rds;
  std::int64_t most_slots;
  std::int64_t slots;
  bool may_publish;
  bool waits_for_any_standby;
};

// Only an attempt shows what a pooler, max_wal_senders or a provider's own rules allow.
MaybeFinding check_streaming(Server& server, const WalServer& facts) try {
  if (facts.wal_level != "logical") {
    return wal_problem("reading the WAL needs wal_level = logical, and it is " + facts.wal_level,
                       how_to_set(server, "wal_level", "logical"));
  }
  const auto connection = server.connect(Connection::Purpose::replication);
  connection->run_script("IDENTIFY_SYSTEM");
  return std::nullopt;
} catch (const Error& error) {
  if (facts.has_replication) {
    return wal_problem(fmt::format("there can be no replication stream: {}", error.what()),
                       "connect without a pooler, and leave room in max_wal_senders");
  }
  return wal_problem(
      fmt::format("{} may not read the WAL: {}", facts.role, error.what()),
      facts.is_rds ? "run: GRANT rds_replication TO " + facts.role
                   : fmt::format("as a superuser, run: ALTER ROLE {} REPLICATION", facts.role));
}

detail::Finding unpublishable(const Member& member) {
  return wal_problem(member.name + " is not published, and this role may not publish it",
                     migrate_as_owner);
}

MaybeFinding check_before_slot(Server& server, const Publication& publication,
                               const WalServer& facts) {
  if (facts.slots >= facts.most_slots) {
    return wal_problem(
        "every replication slot is taken",
        how_to_set(server, "max_replication_slots", std::to_string(facts.slots + 10)));
  }
  const bool may_add =
      publication.state().id == 0 ? facts.may_publish : publication.state().is_owned;
  for (const Member& member : publication.members()) {
    if (member.lacks_entry() && !(may_add && member.is_owned)) return unpublishable(member);
  }
  return std::nullopt;
}

MaybeFinding check_slot(Server& server, Slot& slot, const WalServer& facts) {
  if (MaybeFinding fault = slot.fault()) return fault;
  const Publication& publication = slot.publication();
  if (!slot.is_recorded()) return check_before_slot(server, publication, facts);
  const std::vector<Lapse> lapses = slot.coverage().lapses();
  if (MaybeFinding loss = slot.loss(lapses)) return loss;

  MaybeFinding warning;
  const auto warn = [&](std::string summary, const char* fix) {
    warning = {"wal", detail::Finding::Level::warning, std::move(summary), fix};
  };
  if (publication.state().has_changes) {
    warn(fmt::format("the publication {} has updates or deletions, which fail without a replica "
                     "identity",
                     publication.name()),
         migrate_as_owner);
  }
  if (!lapses.empty()) {
    warn(lapses.front().name + " may have rows that the slot lacks",
         "a relay reads them from the table: postrider relay --config FILE");
  }
  for (const Member& member : publication.members()) {
    if (!member.lacks_entry()) continue;
    if (!publication.state().is_owned || !member.is_owned) return unpublishable(member);
    warn(member.name + " is not published yet, so the slot lacks its rows", migrate_as_owner);
  }
  return warning;
}

}  // namespace

std::vector<detail::Finding> examine_wal(Server& server, std::span<const std::string> destinations,
                                         const detail::WalRequest& request) {
  const Result answer = server.report(sql::wal_server, {});
  detail::Cells row(answer.rows.at(0));
  const WalServer facts{row.text(),   row.text(),   row.flag(), row.flag(),
                        row.number(), row.number(), row.flag(), row.flag()};
  const Publication unmade(server, "", request);
  // Slots are the primary's, and the check of the server says that this is not it.
  if (!unmade.digest().is_primary) return {};

  std::vector<detail::Finding> findings;
  const auto add = [&](MaybeFinding finding) {
    if (finding) findings.push_back(std::move(*finding));
  };
  add(check_streaming(server, facts));
  if (facts.waits_for_any_standby) {
    findings.push_back({"wal", detail::Finding::Level::warning,
                        "the * in synchronous_standby_names also stands for a relay, so commits "
                        "may wait for deliveries",
                        "list the standbys there by their names"});
  }
  if (MaybeFinding obstacle = unmade.obstacle()) {
    add(std::move(obstacle));
  } else if (destinations.empty()) {
    add(check_before_slot(server, unmade, facts));
  } else {
    for (const std::string& destination : destinations) {
      Slot slot(server, destination, request);
      add(check_slot(server, slot, facts));
    }
  }
  if (findings.empty()) return {{"wal", detail::Finding::Level::ok, "it carries every insert"}};
  return findings;
}

}  // namespace postrider::postgres
