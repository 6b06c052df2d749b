#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "databases/commit_signal.hpp"
#include "relay/configured_source.hpp"
#include "relay/preparation.hpp"
#include "relay/refusal_notice.hpp"
#include "relay/running_destination.hpp"

namespace postrider::detail {

/// What all sources of a relay have in common.
struct RelayCommons {
  std::string name;
  RelayOptions options;
  std::shared_ptr<MemoryBudget> memory = std::make_shared<MemoryBudget>(options.max_memory);
  std::shared_ptr<Bustle> bustle = std::make_shared<Bustle>();
};

/// One source in one relay: its destinations, its pruning and its doorbell. One thread at a time
/// changes it, while any may wake it, take its snapshots and ask all of it to stop.
class RunningSource {
 public:
  using Names = std::set<std::string>;

  /// It has no lanes yet.
  RunningSource(const Source& source, RelayCommons relay);
  RunningSource(const RunningSource&) = delete;
  RunningSource& operator=(const RunningSource&) = delete;
  ~RunningSource();

  /// Takes these settings, which have its database, and makes the lanes of the destinations that
  /// `preparation` has. They wait for `start`.
  void extend(const ConfiguredSource& configured, const std::shared_ptr<Preparation>& preparation);
  void start();

  void wake();
  void ask_to_stop();
  void join();
  /// The same for some destinations, which are then removed. Returns how their lanes ended.
  void ask_to_stop(const Names& destinations);
  std::vector<LaneReporter::Snapshot> remove(const Names& destinations);

  [[nodiscard]] const ConfiguredSource& configured() const { return configured_; }
  [[nodiscard]] Preparation& preparation() const { return *preparation_; }
  RefusalNotice& refusal_notice() { return refusal_notice_; }

  [[nodiscard]] std::vector<LaneReporter::Snapshot> snapshots() const;
  /// Asks the database, which knows about other relays' lanes too.
  [[nodiscard]] bool is_idle() const;

 private:
  [[nodiscard]] bool serves_a_lane() const;

  ConfiguredSource configured_;
  SourceAdapter& adapter_;
  const RelayCommons relay_;
  std::shared_ptr<Preparation> preparation_;  ///< the latest
  std::shared_ptr<Traffic> traffic_ = std::make_shared<Traffic>();
  mutable std::mutex mutex_;  ///< for the list, and never held during a wait
  std::list<RunningDestination> destinations_;
  std::list<RunningDestination> unstarted_;
  RefusalNotice refusal_notice_;
  std::jthread pruner_;
  std::jthread doorbell_watch_;
  std::optional<CommitSignal::Listening> listening_;
};

}  // namespace postrider::detail
