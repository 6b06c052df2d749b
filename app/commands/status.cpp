#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "commands/commands.hpp"
#include "config/sources.hpp"
#include "core/duration.hpp"
#include "each_source.hpp"
#include "output/logging.hpp"
#include "output/record.hpp"
#include "output/table.hpp"
#include "words.hpp"

namespace postrider::app {
namespace {

constexpr Duration default_max_age = std::chrono::minutes(5);

struct Backlog : DestinationStatus {
  std::string source;
};

std::string format_age(Duration age) {
  return detail::format_duration(std::chrono::floor<std::chrono::seconds>(age));
}

void print_as_json(const std::vector<Backlog>& backlogs) {
  std::vector<Record> records;
  for (const Backlog& backlog : backlogs) {
    std::optional<double> seconds;
    if (backlog.oldest_pending_age) {
      seconds = std::chrono::duration<double>(*backlog.oldest_pending_age).count();
    }
    records.push_back({{"name", backlog.name},
                       {"source", backlog.source},
                       {"pending", backlog.pending},
                       {"oldest_pending_seconds", or_null(seconds)},
                       {"delayed", backlog.delayed},
                       {"retrying", backlog.retrying},
                       {"blocked", backlog.blocked},
                       {"dead", backlog.dead},
                       {"paused", backlog.paused},
                       {"last_error", or_null(backlog.last_error)}});
  }
  print_json({{"destinations", records}});
}

void print_as_table(const std::vector<Backlog>& backlogs) {
  Table table{{"SOURCE", "DESTINATION", "PENDING", "OLDEST", "DELAYED", "RETRYING", "BLOCKED",
               "DEAD", "LAST ERROR"}};
  for (const Backlog& backlog : backlogs) {
    table.push_back({backlog.source, backlog.name + (backlog.paused ? " (paused)" : ""),
                     std::to_string(backlog.pending),
                     backlog.oldest_pending_age ? format_age(*backlog.oldest_pending_age) : "-",
                     std::to_string(backlog.delayed), std::to_string(backlog.retrying),
                     std::to_string(backlog.blocked), std::to_string(backlog.dead),
                     backlog.last_error.value_or("-")});
  }
  print_table(std::move(table));
}

/// What a monitor should raise an alarm for.
std::vector<std::string> find_problems(const Source& source,
                                       const std::vector<DestinationStatus>& recorded,
                                       Duration max_age) {
  std::vector<std::string> problems;
  const auto note = [&](const std::string& destination, std::string_view problem) {
    problems.push_back(
        fmt::format(R"(destination "{}" of source "{}" {})", destination, source.name, problem));
  };
  for (const DestinationStatus& status : recorded) {
    if (status.dead > 0) note(status.name, "has " + counted(status.dead, "dead letter"));
    if (status.oldest_pending_age > max_age) {
      note(status.name, fmt::format("has a message that has waited for over {}",
                                    detail::format_duration(max_age)));
    }
  }
  for (const Destination& wanted : source.destinations) {
    if (std::ranges::find(recorded, wanted.name, &DestinationStatus::name) == recorded.end()) {
      note(wanted.name, "is not on record; start a relay for it");
    }
  }
  return problems;
}

Exit run_status(const Arguments& arguments) {
  arguments.require_with("--max-age", "--check");
  const Input* const age = arguments.find("--max-age");
  const Duration max_age = age ? age->duration() : default_max_age;

  std::vector<Backlog> backlogs;
  std::vector<std::string> problems;
  const Exit read = for_each_source(open_sources(arguments), [&](const Source& source) {
    const std::vector<DestinationStatus> recorded = source.database.status();
    for (const DestinationStatus& status : recorded) backlogs.push_back({status, source.name});
    std::ranges::move(find_problems(source, recorded, max_age), std::back_inserter(problems));
  });
  if (backlogs.empty() && read != Exit::done) return read;

  const std::string nothing = "no destination is on record, so nothing is delivered; start a relay";
  if (arguments.has("--json")) {
    print_as_json(backlogs);
  } else if (!backlogs.empty()) {
    print_as_table(backlogs);
  } else if (!arguments.has("--check")) {
    fmt::print("{}\n", nothing);
  }
  if (!arguments.has("--check")) return read;

  flush_output();
  if (backlogs.empty()) problems = {nothing};
  for (const std::string& problem : problems) report_failure(problem);
  return problems.empty() ? read : Exit::failed;
}

}  // namespace

Command status_command() {
  const Flags flags{json_flag(),
                    {"--check", "", "Fail if there are dead letters, or a message waits too long"},
                    {"--max-age", "DURATION",
                     fmt::format("The wait that --check allows (default: {})",
                                 detail::format_duration(default_max_age))}};
  return {.name = "status",
          .summary = "Show the backlog of each destination",
          .examples = {"postrider status --db postgresql://localhost/shop",
                       "postrider status --config postrider.toml --json",
                       "postrider status --config postrider.toml --check --max-age 1m"},
          .flags = concatenate({flags, database_flags()}),
          .run = run_status};
}

}  // namespace postrider::app
