#pragma once

#include <chrono>
#include <span>
#include <string>

#include <postrider/telemetry.hpp>

namespace postrider::otlp {

/// Ids are in hex.
struct SpanRecord {
  SpanStart start{};
  std::string trace_id{};
  std::string span_id{};
  std::string parent_span_id{};
  std::chrono::sys_time<std::chrono::nanoseconds> started_at{};
  std::chrono::nanoseconds length{};
  std::string error_kind{};
};

/// An ExportTraceServiceRequest in OTLP's JSON encoding.
std::string encode(const Headers& resource, std::span<const SpanRecord> spans);

}  // namespace postrider::otlp
