#pragma once

#include <optional>
#include <string>
#include <vector>

#include <postrider/connect.hpp>
#include <postrider/database.hpp>
#include <postrider/destination.hpp>
#include <postrider/relay.hpp>

#include "command.hpp"
#include "core/url.hpp"

// What the user has asked for, by flags or in a file. Each `place` says where, for errors.
namespace postrider::app {

struct SourceConfig : DatabaseOptions {
  std::string name = "default";
  std::string place{};
  std::string url{};
};

struct DestinationConfig : Destination, TransportSecrets, TransportOptions {
  std::string place{};
  std::string url{};
  std::optional<Input> sources{};
};

struct RelayConfig : RelayOptions {
  std::optional<detail::Address> listen{};
};

struct Config {
  std::vector<SourceConfig> sources{};  ///< at least one
  std::vector<DestinationConfig> destinations{};
  RelayConfig relay{};
};

/// The flags that every command takes, and those that only a relay adds to them.
Flags database_flags();
Flags delivery_flags();

/// Each reads --config or else the flags and the environment, and throws ConfigError. The first
/// has destinations only from a file. The second has at least one.
Config load_config(const Arguments& arguments);
Config load_delivery_config(const Arguments& arguments);

}  // namespace postrider::app
