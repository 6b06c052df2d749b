#include "relay/background_pruning.hpp"

#include <algorithm>

#include "base/backoff.hpp"
#include "base/log.hpp"
#include "operations/audit.hpp"
#include "operations/key_indexer.hpp"
#include "operations/pruner.hpp"

namespace postrider::detail {
namespace {

/// Returns the wait until the next time.
Duration prune_once(const Source& source, const std::stop_token& stop) try {
  const SourceAdmin& admin = admin_of(source.database);
  // The stored rules count, so that a relay with an older configuration follows a newer one.
  const RetentionRules rules = admin.reports().retention();
  PruneOptions options{.stop = stop};
  if (rules.archived && !source.retention.archive.value_or("").empty()) {
    options.overrides.archive = source.retention.archive;
  }
  if (is_elsewhere(admin.identity())) options.overrides = source.retention;  // never stored
  const Pruned pruned = prune(admin, options);
  if (pruned.lacks_archive) {
    log({LogLevel::warning,
         "messages must be archived, so this relay prunes none; give it an archive",
         {{"source", source.name}}});
    return std::chrono::minutes(10);
  }
  if (pruned.total() > 0) {
    log({LogLevel::debug,
         "pruned",
         {{"source", source.name}, {"messages", std::to_string(pruned.messages)}}});
  }
  return prune_interval(std::min(rules.messages, rules.inbox_or_default()));
} catch (const std::exception& error) {
  const bool passes = dynamic_cast<const TransientError*>(&error) != nullptr;
  if (!stop.stop_requested()) {
    log({passes ? LogLevel::warning : LogLevel::error,
         "cannot prune",
         {{"source", source.name}, {"reason", error.what()}}});
  }
  return std::chrono::seconds(passes ? 5 : 60);
}

/// Returns whether there may be more to index.
bool index_some(KeyIndexer& indexer, const Source& source, const std::stop_token& stop) try {
  constexpr std::int64_t blocks_between_prunings = 50;
  return indexer.add_blocks(blocks_between_prunings, stop) == blocks_between_prunings;
} catch (const std::exception& error) {
  // The lanes say so where the database is down, and searches are only slower meanwhile.
  const bool passes = dynamic_cast<const TransientError*>(&error) != nullptr;
  log({passes || stop.stop_requested() ? LogLevel::debug : LogLevel::warning,
       "cannot index keys",
       {{"source", source.name}, {"reason", error.what()}}});
  return false;
}

}  // namespace

void keep_pruning(const Source& source, const std::atomic<bool>& prepared, const Traffic& traffic,
                  const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr Duration index_interval = std::chrono::seconds(5);
  KeyIndexer indexer(admin_of(source.database), Pace(9));  // a tenth of the time at most
  Duration wait = std::min(prune_interval(source.retention.messages.value_or(Retention::forever)),
                           index_interval);
  Clock::time_point prune_at;
  Clock::time_point indexed_at;
  // The jitter keeps many sources from all needing a second connection at one moment.
  while (sleep_for(Backoff{wait, wait}.after(1), stop)) {
    if (!prepared) continue;
    const Clock::time_point now = Clock::now();
    const bool prunes = now >= prune_at;
    if (prunes) {
      const Duration interval = prune_once(source, stop);
      prune_at = Clock::now() + Backoff{interval, interval}.after(1);
    }
    const bool is_quiet = traffic.bell_is_armed && traffic.last_seen_at.load() < indexed_at;
    const bool has_more = (prunes || !is_quiet) && index_some(indexer, source, stop);
    indexed_at = has_more ? Clock::time_point() : now;
    const Duration until_more = has_more ? Duration() : index_interval;
    wait = std::max(std::min(ceil<Duration>(prune_at - Clock::now()), until_more), Duration(10));
  }
}

}  // namespace postrider::detail
