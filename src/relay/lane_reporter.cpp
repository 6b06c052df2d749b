#include "relay/lane_reporter.hpp"

#include <array>
#include <utility>

#include "core/log.hpp"
#include "core/text.hpp"

namespace postrider::detail {
namespace {

using Headline = std::pair<LogLevel, std::string_view>;

constexpr std::array<Headline, 5> headline_by_state{{
    {LogLevel::info, "lane is on standby"},
    {LogLevel::info, "lane is delivering"},
    {LogLevel::warning, "destination is unavailable"},
    {LogLevel::warning, "database is unavailable"},
    {LogLevel::error, "lane has halted"},
}};

constexpr std::array<Headline, 4> headline_by_fate{{
    {LogLevel::debug, "message is delivered"},
    {LogLevel::info, "unroutable message is dropped"},
    {LogLevel::warning, "message will be retried"},
    {LogLevel::error, "message is dead"},
}};

}  // namespace

LaneReporter::LaneReporter(std::string source, std::string destination, int lane)
    : snapshot_{.health = {std::move(source), std::move(destination), lane}} {}

LogRecord LaneReporter::record(LogLevel level, std::string_view event) const {
  const LaneHealth& health = snapshot_.health;
  return {level,
          event,
          {{"source", health.source},
           {"destination", health.destination},
           {"lane", std::to_string(health.lane)}}};
}

void LaneReporter::settled(const Settlement& settlement, const Outcome& outcome) {
  if (settlement.fate == Settlement::Fate::delivered) {
    ++counts_.delivered;
    return;
  }
  if (settlement.fate == Settlement::Fate::dropped) ++counts_.dropped;
  const auto& [level, event] = headline_by_fate.at(static_cast<std::size_t>(settlement.fate));
  LogRecord entry = record(level, event);
  entry.fields.insert(entry.fields.end(), {{"id", settlement.message->id},
                                           {"type", settlement.message->type},
                                           {"attempt", std::to_string(settlement.attempt)},
                                           {"reason", storable_error(outcome.reason)}});
  log(entry);
}

void LaneReporter::entered(LaneHealth::State state, const std::string& reason, bool busy) {
  if (state != snapshot_.health.state || reason != snapshot_.health.reason) {
    const auto& [level, event] = headline_by_state.at(static_cast<std::size_t>(state));
    LogRecord entry = record(level, event);
    if (!reason.empty()) entry.fields.emplace_back("reason", reason);
    log(entry);
  }
  const std::scoped_lock lock(mutex_);
  snapshot_.health.state = state;
  snapshot_.health.reason = reason;
  snapshot_.health.delivered = counts_.delivered;
  snapshot_.health.dropped = counts_.dropped;
  snapshot_.busy = busy;
}

void LaneReporter::lost_lease() { log(record(LogLevel::warning, "lane has lost its lease")); }

void LaneReporter::halted(const std::exception& error) {
  entered(LaneHealth::State::halted, error.what(), false);
  const std::scoped_lock lock(mutex_);
  snapshot_.halted_by = std::current_exception();
}

LaneReporter::Snapshot LaneReporter::snapshot() const {
  const std::scoped_lock lock(mutex_);
  return snapshot_;
}

}  // namespace postrider::detail
