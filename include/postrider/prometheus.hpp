#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <postrider/telemetry.hpp>

namespace postrider {

/// The metrics of any number of relays and consumers. Copies share them. Thread-safe. Link
/// `postrider::prometheus`.
class PrometheusMetrics {
 public:
  static constexpr std::string_view content_type = "text/plain; version=0.0.4; charset=utf-8";

  PrometheusMetrics();

  /// For RelayOptions and ConsumerOptions. A Relay throws ConfigError if this meter is measuring
  /// another Database under the same source name.
  [[nodiscard]] std::shared_ptr<Meter> meter() const;

  /// The body of an answer to `GET /metrics`. It waits three seconds at most for the databases, and
  /// leaves out the backlog of one that does not answer.
  [[nodiscard]] std::string scrape() const;

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace postrider
