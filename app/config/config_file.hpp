#pragma once

#include "config/config.hpp"

namespace postrider::app {

/// Reads the TOML file that `path` names. Throws a ConfigError that names the line at fault.
Config read_config_file(const Input& path);

}  // namespace postrider::app
