#include "operations/doctor.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/probe_warning.hpp"
#include "base/text.hpp"
#include "ledger/records.hpp"
#include "operations/audit.hpp"
#include "operations/overview.hpp"
#include "operations/pruner.hpp"
#include "operations/retention.hpp"

namespace postrider::detail {
namespace {

using Level = Finding::Level;
using Findings = std::vector<Finding>;

void check_records(const Source& source, const Overview& overview, Findings& findings) {
  if (overview.destinations.empty() && source.destinations.empty() &&
      admin_of(source.database).reports().last_seq() > 0) {
    findings.push_back({"destinations", Level::problem,
                        "none is on record, so nothing is delivered or pruned", "start a relay"});
  }
  const SourceAdmin& admin = admin_of(source.database);
  const std::vector<DestinationRecord> recorded(overview.destinations.begin(),
                                                overview.destinations.end());
  for (const Destination& destination : source.destinations) {
    const std::string check = "record of " + destination.name;
    WantedDestination wanted{record_of(destination, admin.identity()), destination.start};
    try {
      const bool is_new = !plan_records(recorded, {&wanted, 1}, RecordMode::new_only).add.empty();
      findings.push_back(
          is_new ? Finding{check, Level::warning, "no relay has started for it yet", "start one"}
                 : Finding{check, Level::ok, "it agrees with the configuration"});
    } catch (const ConfigError& error) {
      findings.push_back({check, Level::problem, "a relay would refuse to start", error.what()});
    }
  }
}

void check_delivery(const Overview& overview, Findings& findings) {
  const std::vector<Cause> causes = find_causes(overview);
  for (const Cause& cause : causes) {
    const std::string whose = cause.destination ? "delivery to " + *cause.destination
                              : cause.consumer  ? "consumer " + *cause.consumer
                                                : "open transactions";
    findings.push_back({whose, Level::warning, cause.text, cause.fix});
  }
  if (causes.empty()) {
    findings.push_back({"delivery", Level::ok, "no message has failed, and no route holds any up"});
  }
  for (const ConsumerBacklog& backlog : overview.consumers) {
    if (std::ranges::count(causes, backlog.name, &Cause::consumer) > 0) continue;
    findings.push_back({"consumer " + backlog.name, Level::ok,
                        fmt::format("{} in its inbox, and none is late or has failed",
                                    backlog.waiting + backlog.blocked)});
  }
  for (const DestinationStatus& backlog : overview.backlogs) {
    if (backlog.set_aside == 0) continue;
    findings.push_back(
        {"delivery to " + backlog.name, Level::ok,
         fmt::format("{}{} set aside until their routes take messages; see postrider routes",
                     backlog.estimated ? "about " : "", backlog.set_aside)});
  }
}

void check_pruning(const Source& source, const Overview& overview, Findings& findings) {
  const SourceAdmin& admin = admin_of(source.database);
  const RetentionRules rules = admin.reports().retention();
  const std::size_t before = findings.size();
  if (const std::optional<Seq> stray = admin.pruning().stray_row()) {
    findings.push_back({"pruning", Level::problem,
                        fmt::format("the row with seq {} lies where no relay looks", *stray),
                        "enqueue its message again if it is wanted, and delete the row"});
  }
  for (const DestinationStatus& backlog : overview.backlogs) {
    const Filter expired{.destination = backlog.name, .until = overview.at - rules.messages};
    if (backlog.oldest_pending_age <= rules.messages ||
        admin.reports().find_messages(expired, "pending", 1).empty()) {
      continue;
    }
    findings.push_back(
        {"pruning", Level::warning,
         fmt::format("destination {} holds it back, with messages that have waited for {}",
                     backlog.name, format_age(*backlog.oldest_pending_age)),
         fmt::format("let it catch up; if it is gone for good, run: postrider destination remove "
                     "{} --force",
                     shell_word(backlog.name))});
  }
  const Time overdue = overview.at - rules.messages - 10 * prune_interval(rules.messages);
  if (admin.reports().prunable(rules.pruned_through, overdue, 1).count > 0) {
    findings.push_back({"pruning", Level::warning, "messages have outlived their retention",
                        rules.archived
                            ? "give a relay its archive, or run: postrider migrate --archive off"
                            : "keep a relay running, or run: postrider prune"});
  }
  if (rules.inbox_or_default() < rules.messages) {
    findings.push_back(
        {"pruning", Level::warning,
         "the inbox forgets ids sooner than the outbox, so a rewind can apply a "
         "message twice",
         "set inbox_retention above retention, or run: postrider migrate --inbox-retention " +
             format_retention(std::min(2 * rules.messages, Retention::forever))});
  }
  if (findings.size() > before) return;
  findings.push_back(
      {"pruning", Level::ok,
       fmt::format("messages are kept for {}, and the inbox for {}",
                   format_retention(rules.messages), format_retention(rules.inbox_or_default()))});
}

std::string database_of(const Source& source) {
  return is_elsewhere(admin_of(source.database).identity()) ? "the database of its state"
                                                            : "the database";
}

Finding finding_for(const Source& source, const Error& error, bool has_answered) {
  if (dynamic_cast<const SchemaError*>(&error) != nullptr) {
    return {
        "schema", Level::problem, error.what(),
        "use the newest release that this database has met, and with it run: postrider migrate"};
  }
  if (has_answered && dynamic_cast<const TransientError*>(&error) == nullptr) {
    return {"database", Level::problem, error.what(), "mend that; the other checks need it"};
  }
  return {"connection", Level::problem, error.what(),
          fmt::format("check the URL and the password, and that {} is up and reachable",
                      database_of(source))};
}

/// Nothing if the role may not even see that.
std::optional<int> version_of(Schema& schema) try {
  return schema.installed_version();
} catch (const TransientError&) {
  throw;
} catch (const DatabaseError&) {
  if (schema.has_rights(Role::reader)) throw;
  return std::nullopt;
}

void check_database(const Source& source, Findings& findings) try {
  const SourceAdmin& admin = admin_of(source.database);
  const std::optional<int> version = version_of(admin.schema());
  findings.push_back({"connection", Level::ok, database_of(source) + " answers"});
  if (version) {
    admin.schema().check();
    findings.push_back({"schema", Level::ok, fmt::format("version {}", *version)});
  }
  std::ranges::move(admin.schema().diagnose(), std::back_inserter(findings));
  if (SourceInspector* const inspector = admin.inspector())
    std::ranges::move(inspector->diagnose(), std::back_inserter(findings));
  const Overview overview = read_overview(admin, Reports::Counting::quick);
  check_records(source, overview, findings);
  check_delivery(overview, findings);
  check_pruning(source, overview, findings);
} catch (const Error& error) {
  // These make later checks fail, with errors that would point away from the cause.
  const auto explains_it = [](const Finding& one) {
    return one.level == Level::problem &&
           (one.check == "server" || one.check == "grants" || one.check == "table");
  };
  if (std::ranges::none_of(findings, explains_it))
    findings.push_back(finding_for(source, error, !findings.empty()));
}

Finding check_destination(const Destination& destination) {
  const std::string check = "destination " + destination.name;
  if (!destination.endpoint.probe) return {check, Level::ok, "there is nothing to connect to"};
  try {
    return {check, Level::ok, destination.endpoint.probe()};
  } catch (const ProbeWarning& warning) {
    return warning.finding(check);
  } catch (const Error& error) {
    return {check, Level::problem, error.what(),
            "mend that, or the destination's URL; messages wait for it, and none is lost"};
  }
}

}  // namespace

std::vector<Finding> examine(const Source& source) {
  Findings findings;
  check_database(source, findings);
  for (const Destination& destination : source.destinations) {
    findings.push_back(check_destination(destination));
  }
  return findings;
}

}  // namespace postrider::detail
