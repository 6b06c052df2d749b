#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "telemetry/otlp/collector.hpp"
#include "telemetry/otlp/settings.hpp"
#include "telemetry/otlp/span_record.hpp"

namespace postrider::otlp {

/// A bounded queue of spans, and a thread that posts them in batches. Thread-safe.
class Exporter {
 public:
  explicit Exporter(Settings settings);
  Exporter(const Exporter&) = delete;
  Exporter& operator=(const Exporter&) = delete;
  ~Exporter() { shut_down(); }

  [[nodiscard]] const Sampler& sampler() const { return settings_.sampler; }

  /// It never waits: a full queue drops the span.
  void add(SpanRecord span);

  /// Posts what is queued, unless the collector fails or takes over a second. Call it once.
  void shut_down();

 private:
  using Clock = std::chrono::steady_clock;

  void work(const std::stop_token& stop);
  std::vector<SpanRecord> next_batch(const std::stop_token& stop);
  bool deliver(Collector& collector, const std::string& body, const std::stop_token& stop);
  void report_drops(bool is_last);

  Settings settings_;
  std::mutex mutex_;
  std::condition_variable_any batch_is_full_;
  std::deque<SpanRecord> queue_;
  std::atomic<std::size_t> dropped_ = 0;
  std::atomic<Clock::time_point> stopped_at_ = Clock::time_point::max();

  // The worker's own.
  std::string last_failure_;
  Clock::time_point next_report_at_;

  std::jthread worker_;
};

}  // namespace postrider::otlp
