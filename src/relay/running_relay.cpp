// Starting, watching and stopping.
#include "relay/running_relay.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include "base/backoff.hpp"
#include "base/identity.hpp"
#include "base/transformed.hpp"
#include "relay/recording.hpp"

namespace postrider::detail {

RunningRelay::RunningRelay(std::vector<ConfiguredSource> sources, RelayOptions options)
    : commons_{new_relay_name(), std::move(options)} {
  validate_sources(transformed(sources, &ConfiguredSource::source));
  for (const ConfiguredSource& one : sources) {
    sources_.emplace_back(one.source, commons_)
        .extend(one, std::make_shared<Preparation>(one.source));
  }
  // All at once, so that databases that are down cost one timeout between them.
  auto attempts = transformed(sources_, [](RunningSource& source) {
    return std::async(std::launch::async, &Preparation::complete, &source.preparation());
  });
  for (std::future<void>& attempt : attempts) {
    try {
      attempt.get();
    } catch (const TransientError&) {  // NOLINT(bugprone-empty-catch): its lanes try and log it
    }
  }
  for (RunningSource& source : sources_) source.start();
}

void RunningRelay::ask_to_stop() {
  stopped_.request_stop();
  const std::scoped_lock lock(mutex_);
  for (RunningSource& source : sources_) source.ask_to_stop();
}

void RunningRelay::stop() {
  ask_to_stop();
  const std::scoped_lock turn(turn_);
  ask_to_stop();  // a reload may have started lanes meanwhile
  for (RunningSource& source : sources_) source.join();
}

void RunningRelay::wake() {
  const std::scoped_lock lock(mutex_);
  for (RunningSource& source : sources_) source.wake();
}

/// Returns true once `done` does, and false if `cancel` or `stop` comes first.
bool RunningRelay::wait_for(const std::function<bool()>& done, Duration interval,
                            const std::stop_token& cancel) {
  std::stop_source either;
  const std::stop_callback on_cancel(cancel, [&either] { either.request_stop(); });
  const std::stop_callback on_stop(stopped_.get_token(), [&either] { either.request_stop(); });
  while (!either.stop_requested()) {
    if (done()) return true;
    sleep_for(interval, either.get_token());
  }
  return false;
}

void RunningRelay::wait(const std::stop_token& cancel) {
  if (wait_for([this] { return cause_of_halt() != nullptr; }, Duration(250), cancel)) {
    std::rethrow_exception(cause_of_halt());
  }
}

bool RunningRelay::wait_until_idle(const std::stop_token& cancel) {
  wake();
  return wait_for([this] { return is_idle(); }, Duration(20), cancel);
}

bool RunningRelay::is_idle() {
  const std::scoped_lock turn(turn_);
  // A database that was never reached is more likely a wrong URL than an outage.
  for (const RunningSource& source : sources_) source.preparation().complete();
  const auto lanes = snapshots();
  for (const LaneReporter::Snapshot& lane : lanes) {
    if (lane.halted_by) std::rethrow_exception(lane.halted_by);
    if (lane.stuck_by) std::rethrow_exception(lane.stuck_by);
  }
  try {
    // A lane may begin its work after the first look, and it reports only after its checkpoint.
    return std::ranges::none_of(lanes, &LaneReporter::Snapshot::busy) &&
           std::ranges::all_of(sources_, &RunningSource::is_idle) &&
           std::ranges::none_of(snapshots(), &LaneReporter::Snapshot::busy);
  } catch (const TransientError&) {
    return false;
  }
}

std::vector<LaneReporter::Snapshot> RunningRelay::snapshots() const {
  const std::scoped_lock lock(mutex_);
  std::vector<LaneReporter::Snapshot> all;
  for (const RunningSource& source : sources_) {
    std::ranges::move(source.snapshots(), std::back_inserter(all));
  }
  return all;
}

bool RunningRelay::may_read(const std::string& source) const {
  using enum LaneHealth::State;
  return std::ranges::any_of(snapshots(), [&](const LaneReporter::Snapshot& lane) {
    const LaneHealth::State state = lane.health.state;
    return lane.health.source == source && state != halted && state != database_down &&
           (state != standby || lane.busy);
  });
}

std::exception_ptr RunningRelay::cause_of_halt() const {
  const auto lanes = snapshots();
  const auto has_halted = [](const auto& lane) { return lane.halted_by != nullptr; };
  return !lanes.empty() && std::ranges::all_of(lanes, has_halted) ? lanes[0].halted_by : nullptr;
}

std::vector<LaneHealth> RunningRelay::health() const {
  std::vector<LaneHealth> lanes = transformed(snapshots(), &LaneReporter::Snapshot::health);
  const std::scoped_lock lock(mutex_);
  for (LaneHealth& lane : lanes) {
    const auto before = delivered_before_.find({lane.source, lane.destination, lane.lane});
    if (before != delivered_before_.end()) lane.delivered += before->second;
  }
  return lanes;
}

std::int64_t RunningRelay::delivered() const {
  std::int64_t count = 0;
  for (const LaneReporter::Snapshot& lane : snapshots()) count += lane.health.delivered;
  const std::scoped_lock lock(mutex_);
  for (const auto& [lane, before] : delivered_before_) count += before;
  return count;
}

}  // namespace postrider::detail
