#include "relay/source_change.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "operations/source_admin.hpp"
#include "relay/recording.hpp"

namespace postrider::detail {

SourceChange::SourceChange(ConfiguredSource configured, RunningSource* running, Halted halted)
    : wanted(std::move(configured)),
      before(running),
      keeps_database(before != nullptr &&
                     before->configured().database_digest == wanted.database_digest) {
  if (keeps_database) wanted.source.database = before->configured().source.database;
  Source starting = wanted.source;
  std::erase_if(starting.destinations,
                [&](const Destination& one) { return goes_on(one.name, halted); });
  if (before != nullptr) {
    const Source& source = before->configured().source;
    for (const Destination& one : source.destinations) {
      if (!goes_on(one.name, halted)) ending.insert(one.name);
    }
    if (ending.empty() && starting.destinations.empty() && starting.retention == source.retention)
      return;
  }
  preparation = std::make_shared<Preparation>(std::move(starting));
}

// Lanes that have never reached their database would yet record what the old settings wanted.
bool SourceChange::goes_on(const std::string& destination, Halted halted) const {
  if (!keeps_database || !before->preparation().is_complete()) return false;
  const auto& digests = before->configured().destination_digests;
  const auto was = digests.find(destination);
  const auto is = wanted.destination_digests.find(destination);
  return was != digests.end() && is != wanted.destination_digests.end() &&
         was->second.settings == is->second.settings &&
         (halted == Halted::stay || !has_lane(LaneHealth::State::halted, destination));
}

bool SourceChange::has_lane(LaneHealth::State state, const std::string& destination) const {
  return std::ranges::any_of(before->snapshots(), [&](const LaneReporter::Snapshot& lane) {
    return lane.health.state == state &&
           (destination.empty() || lane.health.destination == destination);
  });
}

void SourceChange::check() const {
  if (!preparation) return;
  const Source& starting = preparation->source();
  if (starting.destinations.empty()) return;
  ask_database([&] { try_recording(starting); });
  if (before == nullptr) return;
  if (!keeps_database) check_broker();
  for (const Destination& destination : starting.destinations) check_destination(destination);
}

// As at a start, a database that is down is usually no reason to refuse.
bool SourceChange::must_reach_database() const {
  if (before == nullptr) return false;
  if (!keeps_database) return !has_lane(LaneHealth::State::database_down);
  // New lanes that differ from the record would halt once the database is back.
  const std::vector<Destination>& former = before->configured().source.destinations;
  return before->preparation().is_complete() &&
         std::ranges::any_of(wanted.source.destinations, [&](const Destination& one) {
           const auto was = std::ranges::find(former, one.name, &Destination::name);
           return was != former.end() && record_of(*was) != record_of(one);
         });
}

void SourceChange::check_broker() const {
  const SourceAdmin& admin = admin_of(wanted.source.database);
  if (!admin.identity().is_broker() || has_lane(LaneHealth::State::source_down)) return;
  for (const Finding& finding : admin.inspector()->diagnose()) {
    if (finding.level != Finding::Level::problem) continue;
    throw Error(fmt::format("source {:?}: {}", wanted.source.name, finding.summary));
  }
}

void SourceChange::check_destination(const Destination& destination) const try {
  const auto& digests = before->configured().destination_digests;
  const auto was = digests.find(destination.name);
  if (was == digests.end() || !destination.endpoint.probe ||
      was->second.access == wanted.destination_digests.at(destination.name).access ||
      has_lane(LaneHealth::State::destination_down, destination.name)) {
    return;
  }
  destination.endpoint.probe();
} catch (const Error& error) {
  throw Error(fmt::format("destination {:?}: {}", destination.name, error.what()));
}

void SourceChange::record_destinations() const {
  ask_database([this] { preparation->record_destinations(); });
}

void SourceChange::complete() const {
  ask_database([this] { preparation->complete(); });
}

void SourceChange::ask_database(const std::function<void()>& ask) const try {
  if (preparation && !is_down_) ask();
} catch (const Error& error) {
  // Without lanes that start, nobody would store the retention later.
  is_down_ = dynamic_cast<const TransientError*>(&error) != nullptr && !must_reach_database() &&
             !preparation->source().destinations.empty();
  if (!is_down_) throw Error(fmt::format("source {:?}: {}", wanted.source.name, error.what()));
}

}  // namespace postrider::detail
