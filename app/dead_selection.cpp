#include "dead_selection.hpp"

#include <fmt/format.h>

#include <limits>
#include <set>

#include <postrider/errors.hpp>

#include "config/sources.hpp"
#include "core/store.hpp"

namespace postrider::app {
namespace {

detail::DeadFilter read_filter(const Arguments& arguments) {
  detail::DeadFilter filter;
  if (const Input* ids = arguments.find("ID")) filter.ids = ids->uuids();
  if (const Input* name = arguments.find("--destination")) filter.destination = name->text();
  if (const Input* type = arguments.find("--type")) filter.type = type->text();
  if (const Input* key = arguments.find("--key")) filter.key = key->verbatim();
  if (const Input* error = arguments.find("--error")) filter.error = error->text();
  if (const Input* time = arguments.find("--since")) filter.since = time->past_time();
  if (const Input* time = arguments.find("--until")) filter.until = time->past_time();
  if (filter.since && filter.until && *filter.since >= *filter.until) {
    throw ConfigError("--since must be earlier than --until");
  }
  return filter;
}

void require_destination(const Input& name, const DeadSelection& selection) {
  std::vector<std::string> recorded;
  for (const Source& source : selection.sources) {
    if (source.database.store().admin().count_dead({.destination = name.text()}) > 0) return;
    for (const DestinationStatus& status : source.database.status())
      recorded.push_back(status.name);
  }
  require_known(name, name.text(), recorded, "destination");
}

void require_ids(const DeadSelection& selection) {
  constexpr std::size_t unlimited = std::numeric_limits<int>::max();  // the ids are the bound
  std::set<std::string> missing(selection.filter.ids.begin(), selection.filter.ids.end());
  for (const Source& source : selection.sources) {
    for (const auto& letter :
         source.database.store().admin().list_dead(selection.filter, unlimited)) {
      missing.erase(letter.id);
    }
  }
  if (!missing.empty()) {
    throw Error(fmt::format("no dead letter matches {}; see: postrider dead list",
                            fmt::join(missing, ", ")));
  }
}

}  // namespace

Flags dead_filter_flags() {
  const std::string group = "Filters";
  return {
      {"ID", "UUID", "The ids of dead letters", true},
      {"--destination", "NAME", "Those of this destination", false, group},
      {"--type", "TYPE", "Those of this type; * matches any text", false, group},
      {"--key", "KEY", "Those with this key", false, group},
      {"--error", "TEXT", "Those whose last error holds this text", false, group},
      {"--since", "TIME", "Those that died at or after a time, or an age such as 2h", false, group},
      {"--until", "TIME", "Those that died before a time or an age", false, group}};
}

DeadSelection select_dead(const Arguments& arguments) {
  DeadSelection selection{open_sources(arguments), read_filter(arguments)};
  for (const Source& source : selection.sources) source.database.store().schema().check();
  if (const Input* name = arguments.find("--destination")) require_destination(*name, selection);
  if (!selection.filter.ids.empty()) require_ids(selection);
  return selection;
}

}  // namespace postrider::app
