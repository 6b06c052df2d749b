#include "config/sources.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <postrider/connect.hpp>
#include <postrider/errors.hpp>

#include "base/log.hpp"
#include "base/transformed.hpp"
#include "config/broker_source.hpp"
#include "connect/table_url.hpp"
#include "message/destination_traits.hpp"
#include "relay/recording.hpp"
#include "sources/source.hpp"
#include "words.hpp"

namespace postrider::app {
namespace {

Database open_state(const SourceConfig& config) {
  return blaming("state", [&] { return connect(config.state, config); });
}

MessageSource open_over_odbc(const SourceConfig& config, Table table) {
  const TableDatabase database = detail::connect_for_table(config.url, config);
  if (config.state.empty()) {
    throw ConfigError(
        "a table that is read over ODBC needs another database that keeps its leases, retries and "
        "dead letters. Name one with "
        "state in the file, or with --state-db URL; sqlite:PATH is enough on one machine");
  }
  return read_table(database, std::move(table), open_state(config), config.name);
}

MessageSource open_database(const SourceConfig& config) {
  refuse_broker_settings(config);
  Table table = config.table;
  if (!table.name.empty()) table.default_id_prefix = config.name;
  if (!table.name.empty() && detail::is_over_odbc(config.url))
    return open_over_odbc(config, std::move(table));
  const Database database = connect(config.url, config);
  if (!table.name.empty()) {
    if (config.state.empty() || config.state == config.url)
      return read_table(database, std::move(table));
    return read_table(database, std::move(table), open_state(config), config.name);
  }
  if (!config.state.empty()) {
    throw ConfigError(
        "state is only for a table of your own that is polled, or a broker, since Postrider's "
        "outbox is in one "
        "database with its other tables. Use a configuration that has a table, or leave out state, "
        "--state-db and POSTRIDER_STATE_DB");
  }
  if (table != Table{.reading = table.reading}) {
    throw ConfigError("keys such as columns, waiting and delete_delivered need a table");
  }
  return table.reading == Reading::wal ? read_wal(database) : database;
}

Destination open_destination(const DestinationConfig& config, const Source& source) {
  Destination destination = config;
  destination.endpoint =
      endpoint(config.url, {config.envelope, config, source.database.database()});
  validate(destination);
  return destination;
}

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

MessageSource open_source(const SourceConfig& source, const Config& config) {
  if (!source.is_broker) return open_database(source);
  std::vector<std::string> urls;
  for (const DestinationConfig& one : config.destinations) {
    if (!one.sources || contains(one.sources->list(), source.name)) urls.push_back(one.url);
  }
  return open_broker(source, urls);
}

}  // namespace

void require_known(const Input& input, const std::string& name,
                   const std::vector<std::string>& known, std::string_view kind) {
  if (contains(known, name)) return;
  input.refuse(fmt::format(R"(names the unknown {} "{}"; {})", kind, name,
                           known.empty()
                               ? "there is none"
                               : fmt::format(R"(the nearest is "{}")", nearest(name, known))));
}

std::vector<Source> chosen_sources(std::vector<Source> sources, const Arguments& arguments) {
  const Input* const only = arguments.find("--source");
  if (only == nullptr) return sources;
  require_known(*only, only->text(), detail::transformed(sources, &Source::name), "source");
  std::erase_if(sources, [&](const Source& source) { return source.name != only->text(); });
  return sources;
}

std::vector<Source> open_sources(const Config& config, const Arguments& arguments) {
  std::vector<Source> sources;
  for (const SourceConfig& source : config.sources) {
    const SourceConfig& first = *std::ranges::find_if(config.sources, [&](const SourceConfig& one) {
      return one.url == source.url && one.table.name == source.table.name;
    });
    if (&first != &source) {
      throw ConfigError(fmt::format(
          R"({}: the sources "{}" and "{}" have the same URL and the same outbox; keep )"
          "one of them, and give it all the destinations",
          source.place, first.name, source.name));
    }
    sources.push_back(
        {.name = source.name,
         .database = blaming(source.place, [&] { return open_source(source, config); }),
         .retention = source.retention});
  }

  const std::vector<std::string> names = detail::transformed(sources, &Source::name);
  for (const DestinationConfig& wanted : config.destinations) {
    std::optional<Destination> destination;
    const std::vector<std::string> chosen = wanted.sources ? wanted.sources->list() : names;
    if (wanted.sources) {
      for (const std::string& name : chosen) require_known(*wanted.sources, name, names, "source");
    }
    for (Source& source : sources) {
      if (!contains(chosen, source.name)) continue;
      // Sources share it, but for one that takes its endpoints from each source's own table.
      if (!destination || detail::traits_of(destination->endpoint.scheme).fans_out)
        destination = blaming(wanted.place, [&] { return open_destination(wanted, source); });
      source.destinations.push_back(*destination);
    }
  }

  for (const Source& source : sources) {
    blaming(fmt::format(R"(source "{}")", source.name),
            [&] { detail::adapter_of(source.database).validate(source.destinations); });
  }
  detail::require_separate_queues(sources);

  return chosen_sources(std::move(sources), arguments);
}

std::vector<Source> open_sources(const Arguments& arguments) {
  return open_sources(load_config(arguments), arguments);
}

Source open_one_source(const Arguments& arguments) {
  return open_one_source(load_config(arguments), arguments);
}

Source open_one_source(const Config& config, const Arguments& arguments) {
  std::vector<Source> sources = open_sources(config, arguments);
  const std::string& name = one_source_of(config, arguments).name;
  return std::move(*std::ranges::find(sources, name, &Source::name));
}

const SourceConfig& one_source_of(const Config& config, const Arguments& arguments) {
  const Input* const only = arguments.find("--source");
  if (only == nullptr) {
    if (config.sources.size() == 1) return config.sources.front();
    throw ConfigError("the configuration has several sources; choose one with --source NAME");
  }
  require_known(*only, only->text(), detail::transformed(config.sources, &SourceConfig::name),
                "source");
  return *std::ranges::find(config.sources, only->text(), &SourceConfig::name);
}

void refuse_broker(const Source& source, std::string_view refusal) {
  if (!admin_of(source).identity().is_broker()) return;
  throw ConfigError(fmt::format(R"(the source "{}" is a broker, {})", source.name, refusal));
}

std::vector<Source> open_delivering_sources(const Config& config, const Arguments& arguments) {
  std::vector<Source> delivering;
  for (Source& source : open_sources(config, arguments)) {
    if (source.destinations.empty()) {
      detail::log({LogLevel::warning, "source has no destination", {{"source", source.name}}});
    } else {
      delivering.push_back(std::move(source));
    }
  }
  if (delivering.empty()) throw ConfigError("there is nothing to deliver from that source");
  return delivering;
}

}  // namespace postrider::app
