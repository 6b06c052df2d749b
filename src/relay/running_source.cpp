#include "relay/running_source.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "operations/source_admin.hpp"
#include "relay/background_pruning.hpp"

namespace postrider::detail {

RunningSource::RunningSource(const Source& source, RelayCommons relay)
    : configured_{source},
      adapter_(adapter_of(source.database)),
      relay_(std::move(relay)),
      refusal_notice_(source, relay_.name) {
  traffic_->bustle = relay_.bustle;
}

RunningSource::~RunningSource() {
  ask_to_stop();
  join();
}

void RunningSource::extend(const ConfiguredSource& configured,
                           const std::shared_ptr<Preparation>& preparation) {
  configured_ = configured;
  preparation_ = preparation;
  const Source& source = configured_.source;
  for (const Destination& destination : preparation->source().destinations) {
    unstarted_.emplace_back(source,
                            LaneSetup{.source = source.name,
                                      .identity = admin_of(source.database).identity(),
                                      .destination = destination,
                                      .relay = relay_.name,
                                      .shutdown_grace = relay_.options.shutdown_grace,
                                      .prepare = [preparation] { preparation->complete(); },
                                      .on_dead_letter = relay_.options.on_dead_letter,
                                      .traffic = traffic_,
                                      .memory = relay_.memory},
                            relay_.options.meter.get());
  }
}

void RunningSource::start() {
  for (RunningDestination& destination : unstarted_) destination.start();
  {
    const std::scoped_lock lock(mutex_);
    destinations_.splice(destinations_.end(), unstarted_);
  }
  const Source& source = configured_.source;
  pruner_ = {};
  pruner_ =
      std::jthread([preparation = preparation_, traffic = traffic_](const std::stop_token& stop) {
        keep_pruning(preparation->source(), preparation->is_complete(), *traffic, stop);
      });
  if (listening_) return;
  listening_.emplace(store_of(source.database.database()).commits(), [this] { wake(); });
  const DoorbellWatch watch{source.name, adapter_of(source.database), *traffic_,
                            [this] { return serves_a_lane(); }, [this] { wake(); }};
  doorbell_watch_ = std::jthread([watch](const std::stop_token& stop) { watch.run(stop); });
}

bool RunningSource::serves_a_lane() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(destinations_, &RunningDestination::serves_a_lane);
}

void RunningSource::wake() {
  const std::scoped_lock lock(mutex_);
  adapter_.note_commit();
  for (RunningDestination& destination : destinations_) destination.wake();
}

void RunningSource::ask_to_stop() {
  const std::scoped_lock lock(mutex_);
  for (RunningDestination& destination : destinations_) destination.ask_to_stop();
}

void RunningSource::join() {
  pruner_.request_stop();
  doorbell_watch_.request_stop();
  listening_.reset();
  for (RunningDestination& destination : destinations_) destination.join();
  refusal_notice_.stop();
  pruner_ = {};
  doorbell_watch_ = {};
}

void RunningSource::ask_to_stop(const Names& destinations) {
  for (RunningDestination& destination : destinations_) {
    if (destinations.contains(destination.name())) destination.ask_to_stop();
  }
}

std::vector<LaneReporter::Snapshot> RunningSource::remove(const Names& destinations) {
  std::vector<LaneReporter::Snapshot> ended;
  std::list<RunningDestination> removed;
  for (auto next = destinations_.begin(); next != destinations_.end();) {
    const auto one = next++;
    if (!destinations.contains(one->name())) continue;
    one->join();
    std::ranges::move(one->snapshots(), std::back_inserter(ended));
    const std::scoped_lock lock(mutex_);
    removed.splice(removed.end(), destinations_, one);
  }
  return ended;
}

std::vector<LaneReporter::Snapshot> RunningSource::snapshots() const {
  const std::scoped_lock lock(mutex_);
  std::vector<LaneReporter::Snapshot> all;
  for (const RunningDestination& destination : destinations_) {
    std::ranges::move(destination.snapshots(), std::back_inserter(all));
  }
  return all;
}

bool RunningSource::is_idle() const {
  const Source& source = configured_.source;
  return std::ranges::all_of(source.destinations, [&](const Destination& destination) {
    return adapter_of(source.database)
        .is_idle(record_of(destination, admin_of(source.database).identity()));
  });
}

}  // namespace postrider::detail
