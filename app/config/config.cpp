#include "config/config.hpp"

#include <fmt/core.h>

#include <sstream>

#include <postrider/errors.hpp>

#include "config/config_file.hpp"
#include "config/environment.hpp"
#include "config/settings.hpp"

namespace postrider::app {
namespace {

template <class Target>
Flags flags_of(const Settings<Target>& settings, const std::string& group) {
  Flags flags;
  for (const auto& setting : settings) {
    if (setting.flag.name.empty()) continue;
    flags.push_back(setting.flag);
    flags.back().group = group;
  }
  return flags;
}

Input split_at_commas(const Input& input) {
  std::vector<std::string> items;
  for (const std::string& word : input.words()) {
    if (word.find('"') != std::string::npos) input.refuse("takes a list without quotes: A,B");
    std::istringstream list(word + ",");
    for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  }
  return {input.place(), std::move(items)};
}

template <class Target>
void apply_flags(Target& target, const Settings<Target>& settings, const Arguments& arguments) {
  for (const auto& setting : settings) {
    if (const Input* input = arguments.find(setting.flag.name)) {
      setting.apply(target, setting.flag.repeatable ? split_at_commas(*input) : *input);
    }
  }
}

/// Takes the URL from `variable` if no flag gave it.
template <class Target>
Target from_flags(const Settings<Target>& settings, const Arguments& arguments,
                  const std::string& flag, const std::string& variable, std::string_view what) {
  Target target;
  apply_flags(target, settings, arguments);
  target.place = flag;
  if (!target.url.empty()) return target;
  const std::optional<Input> url = environment_variable(variable);
  if (!url) {
    throw ConfigError(fmt::format("no {} is named; give {} URL or --config FILE, or set {}", what,
                                  flag, variable));
  }
  target.url = url->text();
  target.place = variable;
  return target;
}

DestinationConfig destination_from_flags(const Arguments& arguments) {
  DestinationConfig destination =
      from_flags(destination_settings(), arguments, "--to", "POSTRIDER_TO", "destination");
  const std::optional<Input> secret = environment_variable("POSTRIDER_WEBHOOK_SECRET");
  if (secret && destination.webhook_secret.empty()) destination.webhook_secret = secret->text();
  return destination;
}

}  // namespace

Flags database_flags() {
  const std::string group = "Database";
  return concatenate(
      {flags_of(source_settings(), group),
       {{"--config", "FILE", "A TOML file of sources and destinations", false, group},
        {"--source", "NAME", "Use this one of the file's sources alone", false, group}}});
}

Flags delivery_flags() {
  return concatenate(
      {flags_of(relay_settings(), "Options"), flags_of(destination_settings(), "Destination")});
}

Config load_config(const Arguments& arguments) {
  const Input* const path = arguments.find("--config");
  if (path == nullptr) {
    return {
        .sources = {from_flags(source_settings(), arguments, "--db", "POSTRIDER_DB", "database")}};
  }
  arguments.forbid_together("--db", "--config");
  arguments.forbid_together("--db-file", "--config");
  Config config = read_config_file(*path);
  for (SourceConfig& source : config.sources) apply_flags(source, source_settings(), arguments);
  return config;
}

Config load_delivery_config(const Arguments& arguments) {
  for (const auto& setting : destination_settings()) {
    arguments.forbid_together(setting.flag.name, "--config");
  }
  Config config = load_config(arguments);
  apply_flags(config.relay, relay_settings(), arguments);
  const Input* const path = arguments.find("--config");
  if (path == nullptr) {
    config.destinations.push_back(destination_from_flags(arguments));
  } else if (config.destinations.empty()) {
    throw ConfigError(fmt::format(
        "{} has nothing to deliver to; add a table [destinations.NAME] with a url", path->text()));
  }
  return config;
}

}  // namespace postrider::app
