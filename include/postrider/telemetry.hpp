#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include <postrider/message.hpp>

namespace postrider {

/// OpenTelemetry's kinds for the operations `create`, `send` and `process`.
enum class SpanKind : std::uint8_t { producer, client, consumer };

/// A span under OpenTelemetry's messaging conventions. It holds no payload, key or header.
struct SpanStart {
  using Value = std::variant<std::string, std::int64_t>;

  std::string name{};  ///< such as "send events"
  SpanKind kind = SpanKind::producer;
  TraceContext parent{};                                         ///< empty where a trace begins
  std::vector<std::pair<std::string_view, Value>> attributes{};  ///< the names are literals
};

class Span {
 public:
  virtual ~Span() = default;

  /// What its children take as their parent. If it is empty, they take this span's own parent.
  [[nodiscard]] virtual TraceContext context() const = 0;

  /// Called once; for a `send` span, on any thread. `error_kind` is a fixed word, such as
  /// "rejected", or empty after a success.
  virtual void end(std::string_view error_kind) = 0;
};

/// Starts a span, or returns null for none. It is called concurrently, in the path of messages, so
/// neither it nor its spans may block. What they throw costs the span and nothing else.
using Tracer = std::function<std::unique_ptr<Span>(SpanStart)>;

/// Replaces the tracer of the whole process. There is none at first, and an empty one removes it.
/// Calls to the old one may still be under way when this returns.
void set_tracer(Tracer tracer);

/// A message that a relay or a consumer gave up on. Valid for the call of the hook.
struct DeadMessage {
  const Message& message;
  std::string_view source{};       ///< set by a relay
  std::string_view destination{};  ///< set by a relay
  std::string_view consumer{};     ///< set by a consumer
  int attempts = 0;
  std::string_view error{};  ///< as stored; a handler's error may quote the payload
};

/// Called once a dead letter is stored, and so at most once: a crash in between loses the call.
/// Lanes and consumer threads call it concurrently, and wait for it. An exception is logged.
using DeadLetterHook = std::function<void(const DeadMessage&)>;

/// Takes the measurements of relays and consumers. PrometheusMetrics has one.
class Meter;

}  // namespace postrider
