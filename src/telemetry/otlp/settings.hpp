#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include <postrider/message.hpp>

namespace postrider::otlp {

struct Sampler {
  bool follows_parent = true;
  double ratio = 1;  ///< of the traces that it decides on by itself
};

/// The defaults are OpenTelemetry's.
struct Settings {
  std::string url{};
  Headers headers{};
  std::string ca_file{};
  Duration timeout = std::chrono::seconds(10);
  Headers resource{};
  Sampler sampler{};
  Duration schedule_delay = std::chrono::seconds(5);
  std::size_t queue_size = 2048;
  std::size_t batch_size = 512;
};

/// A variable's value; empty if it is not set.
using Environment = std::function<std::string(const std::string& name)>;

/// Nothing if tracing is off. It logs the names of the variables that it cannot use, and never
/// their values, which may be secrets.
std::optional<Settings> read_settings(const Environment& environment,
                                      const std::string& service_name);

}  // namespace postrider::otlp
