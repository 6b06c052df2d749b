#include "sources/mapping/takeover/adopt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands/commands.hpp"
#include "commands/operating.hpp"
#include "config/settings.hpp"
#include "config/sources.hpp"
#include "connect/table_url.hpp"
#include "words.hpp"

namespace postrider::app {
namespace {

struct Report {
  tables::Adoption adoption;
  bool has_state;
};

std::string config_for(const Report& report) {
  return std::string("[sources.legacy]\nurl = \"${DATABASE_URL}\"\n") +
         (report.has_state ? "state = \"${STATE_URL}\"\n" : "") +
         table_lines(report.adoption.table) + "\n[destinations.events]\nurl = \"${BROKER_URL}\"\n" +
         (report.adoption.is_debeziums ? "envelope = \"debezium\"\n" : "");
}

Report adopt_named_table(const Arguments& arguments) {
  const Config config = load_config(arguments);
  const Input* const name = arguments.find("--table");
  const SourceConfig& given = one_source_of(config, arguments);
  if (given.is_broker)
    refuse_broker(open_one_source(config, arguments), "and has no table to adopt");
  const TableDatabase database =
      blaming(given.place, [&] { return detail::connect_for_table(given.url, given); });
  const bool has_state = !given.state.empty() || detail::is_over_odbc(given.url);
  if (name != nullptr) return {tables::adopt(*database.tables, name->text(), has_state), has_state};

  Table table = given.table;
  if (table.name.empty()) throw ConfigError("say which table to look at, with --table NAME");
  const Source source = open_one_source(config, arguments);
  table.default_id_prefix = source.name;
  const bool is_from_now =
      std::ranges::count(source.destinations, Start::now, &Destination::start) > 0;
  const auto stage = is_from_now ? tables::Stage::takeover_from_now : tables::Stage::takeover;
  return {tables::adopt(*database.tables, table, stage), has_state};
}

void print_list(std::string_view heading, const std::vector<std::string>& items) {
  if (!items.empty()) fmt::print("\n# {}:\n", heading);
  for (const std::string& item : items) fmt::print("# - {}\n", printable(item));
}

Exit run_adopt(const Arguments& arguments) {
  const Report report = adopt_named_table(arguments);
  const auto& [table, is_debeziums, waiting, index, obstacles, doubts] = report.adoption;
  if (arguments.has("--json")) {
    print_json({{"config", config_for(report)},
                {"waiting", or_null(waiting)},
                {"index", unless_empty(index)},
                {"doubts", obstacles + doubts},
                {"ready", obstacles.empty()}});
  } else {
    fmt::print("{}", config_for(report));
    if (waiting) {
      fmt::print("\n# {} would send {} now.\n", obstacles.empty() ? "This" : "As it stands, this",
                 counted(*waiting, "row"));
    }
    if (!index.empty()) fmt::print("\n# The table lacks this index:\n#   {};\n", printable(index));
    print_list("To settle before a start", obstacles);
    print_list("To check", doubts);
  }
  if (!obstacles.empty()) throw Error("this configuration is not ready: " + obstacles.front());
  return Exit::done;
}

}  // namespace

Command adopt_command() {
  return {.name = "adopt",
          .summary = "Print the configuration for an outbox table that you already have",
          .examples = {"postrider adopt --db postgresql://localhost/shop --table OutboxMessages > "
                       "postrider.toml",
                       "postrider adopt --config postrider.toml"},
          .flags = reading_flags(
              {{"--table", "NAME", "Without quotes; it may start with a schema and a dot"}}),
          .run = run_adopt};
}

}  // namespace postrider::app
