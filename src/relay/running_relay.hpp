#pragma once

#include <exception>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <tuple>
#include <vector>

#include "relay/source_change.hpp"

namespace postrider::detail {

/// Lanes by their source and destination, as in `orders/events`.
struct Reloaded {
  std::vector<std::string> added{};
  std::vector<std::string> changed{};
  std::vector<std::string> removed{};
};

/// A Relay whose sources and destinations can be changed while it runs. Thread-safe.
class RunningRelay {
 public:
  RunningRelay(std::vector<ConfiguredSource> sources, RelayOptions options);
  RunningRelay(const RunningRelay&) = delete;
  RunningRelay& operator=(const RunningRelay&) = delete;
  ~RunningRelay() { stop(); }

  /// Lanes whose digests are the same go on. The others stop as they do at the end, and then the
  /// new ones start. If it throws, no lane was touched.
  Reloaded reload(std::vector<ConfiguredSource> sources, SourceChange::Halted halted);

  /// Has `status` say why a new configuration is not in force. An empty reason takes that back.
  void post_refusal(const std::string& reason);

  /// It does not wait, not even for a reload.
  void ask_to_stop();
  /// These are as in Relay.
  void stop();
  void wake();
  void wait(const std::stop_token& cancel);
  bool wait_until_idle(const std::stop_token& cancel);
  [[nodiscard]] std::vector<LaneHealth> health() const;

  /// Whether a lane of that source reads it, or has just started and may be about to.
  [[nodiscard]] bool may_read(const std::string& source) const;
  /// Null unless every lane has halted.
  [[nodiscard]] std::exception_ptr cause_of_halt() const;
  /// Also by lanes that a reload has removed.
  [[nodiscard]] std::int64_t delivered() const;

 private:
  using LaneName = std::tuple<std::string, std::string, int>;

  bool wait_for(const std::function<bool()>& done, Duration interval,
                const std::stop_token& cancel);
  [[nodiscard]] std::vector<LaneReporter::Snapshot> snapshots() const;
  bool is_idle();

  void end_lanes(const std::vector<SourceChange>& changes);
  void start_lanes(const std::vector<SourceChange>& changes);

  const RelayCommons commons_;
  std::mutex turn_;           ///< for a whole reload or stop
  mutable std::mutex mutex_;  ///< for the next two, and never held during a wait
  std::list<RunningSource> sources_;
  std::map<LaneName, std::int64_t> delivered_before_;  ///< by lanes that a reload has ended
  std::stop_source stopped_;
};

}  // namespace postrider::detail
