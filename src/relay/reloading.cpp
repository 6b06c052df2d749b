// Changing the sources and destinations of a relay that runs.
#include <algorithm>
#include <future>
#include <set>
#include <utility>

#include "base/transformed.hpp"
#include "relay/recording.hpp"
#include "relay/running_relay.hpp"

namespace postrider::detail {
namespace {

using DestinationName = std::pair<std::string, std::string>;

void add_names(std::set<DestinationName>& names, const Source& source) {
  for (const Destination& destination : source.destinations)
    names.emplace(source.name, destination.name);
}

/// All at once, so that databases that are down cost one timeout between them.
void take_step(const std::vector<SourceChange>& changes, void (SourceChange::*step)() const) {
  auto attempts = transformed(changes, [&](const SourceChange& change) {
    return std::async(change.preparation ? std::launch::async : std::launch::deferred, step,
                      &change);
  });
  for (std::future<void>& attempt : attempts) attempt.get();
}

/// Those of its destinations that end, and whether the source itself does.
std::pair<RunningSource::Names, bool> ending_of(const RunningSource& source,
                                                const std::vector<SourceChange>& changes) {
  const auto change = std::ranges::find(changes, &source, &SourceChange::before);
  if (change != changes.end()) return {change->ending, !change->keeps_database};
  const auto all = transformed(source.configured().source.destinations, &Destination::name);
  return {{all.begin(), all.end()}, true};
}

}  // namespace

Reloaded RunningRelay::reload(std::vector<ConfiguredSource> sources, SourceChange::Halted halted) {
  const std::scoped_lock turn(turn_);
  validate_sources(transformed(sources, &ConfiguredSource::source));
  std::set<DestinationName> former;
  std::set<DestinationName> wanted;
  std::set<DestinationName> starting;
  for (const RunningSource& source : sources_) add_names(former, source.configured().source);
  std::vector<SourceChange> changes;
  for (ConfiguredSource& one : sources) {
    add_names(wanted, one.source);
    const auto running = std::ranges::find_if(sources_, [&](const RunningSource& source) {
      return source.configured().source.name == one.source.name;
    });
    const SourceChange& change = changes.emplace_back(
        std::move(one), running == sources_.end() ? nullptr : &*running, halted);
    if (change.preparation) add_names(starting, change.preparation->source());
  }

  take_step(changes, &SourceChange::check);
  take_step(changes, &SourceChange::record_destinations);
  take_step(changes, &SourceChange::complete);
  if (stopped_.stop_requested()) return {};
  end_lanes(changes);
  start_lanes(changes);

  Reloaded reloaded;
  for (const DestinationName& name : starting) {
    (former.contains(name) ? reloaded.changed : reloaded.added)
        .push_back(name.first + '/' + name.second);
  }
  for (const DestinationName& name : former) {
    if (wanted.contains(name)) continue;
    reloaded.removed.push_back(name.first + '/' + name.second);
    if (commons_.options.meter) commons_.options.meter->forget(name.first, name.second);
  }
  return reloaded;
}

// All end before any starts. Under another name of its source, a new lane may be one of these, and
// would take this relay's own lease.
void RunningRelay::end_lanes(const std::vector<SourceChange>& changes) {
  for (RunningSource& source : sources_) source.ask_to_stop(ending_of(source, changes).first);
  std::list<RunningSource> removed;
  for (auto next = sources_.begin(); next != sources_.end();) {
    const auto source = next++;
    const auto [destinations, ends_too] = ending_of(*source, changes);
    const std::vector<LaneReporter::Snapshot> ended = source->remove(destinations);
    const std::scoped_lock lock(mutex_);
    for (const LaneReporter::Snapshot& one : ended) {
      const LaneHealth& lane = one.health;
      delivered_before_[{lane.source, lane.destination, lane.lane}] += lane.delivered;
    }
    if (ends_too) removed.splice(removed.end(), sources_, source);
  }
}

void RunningRelay::start_lanes(const std::vector<SourceChange>& changes) {
  for (const SourceChange& change : changes) {
    if (!change.preparation) continue;
    std::unique_lock lock(mutex_);
    RunningSource& source = change.keeps_database
                                ? *change.before
                                : sources_.emplace_back(change.wanted.source, commons_);
    lock.unlock();
    source.extend(change.wanted, change.preparation);
    source.start();
  }
}

void RunningRelay::post_refusal(const std::string& reason) {
  const std::scoped_lock turn(turn_);
  for (RunningSource& source : sources_) source.refusal_notice().post(reason);
}

}  // namespace postrider::detail
