#include <fmt/core.h>

#include <algorithm>

#include <postrider/errors.hpp>

#include "commands/commands.hpp"
#include "config/config.hpp"
#include "core/store.hpp"
#include "dead_selection.hpp"
#include "each_source.hpp"
#include "output/record.hpp"
#include "output/table.hpp"
#include "words.hpp"

namespace postrider::app {
namespace {

constexpr int default_limit = 100;

struct Letter : detail::DeadLetter {
  std::string source;
};

void print_as_json(const std::vector<Letter>& letters, std::int64_t total) {
  std::vector<Record> records;
  records.reserve(letters.size());
  for (const Letter& letter : letters) {
    records.push_back({{"id", letter.id},
                       {"source", letter.source},
                       {"destination", letter.destination},
                       {"type", letter.type},
                       {"key", or_null(letter.key)},
                       {"attempts", std::int64_t{letter.attempts}},
                       {"died_at", format_time(letter.died_at)},
                       {"error", letter.error}});
  }
  print_json({{"dead", records}, {"total", total}});
}

void print_as_table(const std::vector<Letter>& letters, std::int64_t total) {
  Table table{{"ID", "SOURCE", "DESTINATION", "TYPE", "KEY", "ATTEMPTS", "DIED", "ERROR"}};
  for (const Letter& letter : letters) {
    const std::string died = format_time(letter.died_at);
    table.push_back({letter.id, letter.source, letter.destination, letter.type,
                     letter.key.value_or("-"), std::to_string(letter.attempts),
                     died.substr(0, died.find('.')) + "Z", letter.error});
  }
  if (!letters.empty()) print_table(std::move(table));
  if (total == 0) fmt::print("no dead letters\n");
  if (total > std::ssize(letters)) {
    fmt::print("{} of {}; raise --limit to see more\n", letters.size(),
               counted(total, "dead letter"));
  }
}

Exit list(const Arguments& arguments) {
  const Input* const given = arguments.find("--limit");
  const auto limit = static_cast<std::size_t>(given ? given->count() : default_limit);
  const DeadSelection selection = select_dead(arguments);
  std::vector<Letter> letters;
  std::int64_t total = 0;
  for (const Source& source : selection.sources) {
    detail::AdminStore& admin = source.database.store().admin();
    for (const auto& letter : admin.list_dead(selection.filter, limit - letters.size())) {
      letters.push_back({letter, source.name});
    }
    total += admin.count_dead(selection.filter);
  }
  (arguments.has("--json") ? print_as_json : print_as_table)(letters, total);
  return Exit::done;
}

using Action = std::int64_t (detail::AdminStore::*)(const detail::DeadFilter&);

Exit act(const Arguments& arguments, std::string_view verb, Action action) {
  const auto is_given = [&](const Flag& flag) { return arguments.has(flag.name); };
  if (!arguments.has("--all") && std::ranges::none_of(dead_filter_flags(), is_given)) {
    throw ConfigError(fmt::format("say what to {}: give ids, a filter or --all", verb));
  }
  const bool dry_run = arguments.has("--dry-run");
  if (dry_run) action = &detail::AdminStore::count_dead;

  const DeadSelection selection = select_dead(arguments);
  std::int64_t count = 0;
  const Exit status = for_each_source(selection.sources, [&](const Source& source) {
    count += (source.database.store().admin().*action)(selection.filter);
  });
  if (arguments.has("--json")) {
    print_json({{"action", std::string(verb)}, {"count", count}, {"dry_run", dry_run}});
  } else if (dry_run) {
    fmt::print("would {} {}\n", verb, counted(count, "dead letter"));
  } else {
    fmt::print("{}ed {}\n", verb, counted(count, "dead letter"));
  }
  return status;
}

Exit replay(const Arguments& arguments) {
  return act(arguments, "replay", &detail::AdminStore::replay);
}

Exit discard(const Arguments& arguments) {
  return act(arguments, "discard", &detail::AdminStore::discard);
}

}  // namespace

Command dead_command() {
  const Flags shared = concatenate({{json_flag()}, dead_filter_flags(), database_flags()});
  const Flags list_flags = concatenate(
      {{{"--limit", "N", fmt::format("Show at most this many (default: {})", default_limit)}},
       shared});
  const Flags action_flags = concatenate({{{"--all", "", "All dead letters that the filters leave"},
                                           {"--dry-run", "", "Count them, and change nothing"}},
                                          shared});
  Command dead{
      .name = "dead",
      .summary = "List, replay or discard the messages that the relay gave up on",
      .subcommands = {
          {.name = "list",
           .summary = "Show dead letters, in the order of their enqueueing",
           .examples = {"postrider dead list --db sqlite:shop.db",
                        "postrider dead list --config postrider.toml --type 'Order*' --since 2h"},
           .flags = list_flags,
           .run = list},
          {.name = "replay",
           .summary = "Send dead letters again, under the same ids and with all their attempts",
           .examples =
               {"postrider dead replay --db sqlite:shop.db --all",
                "postrider dead replay --config postrider.toml --error 'HTTP 422' --dry-run"},
           .flags = action_flags,
           .run = replay},
          {.name = "discard",
           .summary = "Delete dead letters for good, and let their keys go on",
           .examples = {"postrider dead discard --db sqlite:shop.db --key order-7 --dry-run",
                        "postrider dead discard --db sqlite:shop.db "
                        "0198c1a0-5b1e-7c3a-9d42-6f0e8a1b2c3d"},
           .flags = action_flags,
           .run = discard}}};
  for (const Command& command : dead.subcommands) dead.examples.push_back(command.examples.front());
  return dead;
}

}  // namespace postrider::app
