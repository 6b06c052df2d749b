#pragma once

#include <list>

#include "sources/log/log_reader.hpp"
#include "stores/store_test.hpp"
#include "support/watched_log.hpp"

namespace postrider::test {

/// The lanes of one relay, on a clock that only the test moves.
class SharingTest : public StoreTest {
 protected:
  struct Lane {
    Lease lease{};
    std::unique_ptr<detail::SourceReader> reader{};
    std::vector<detail::SourceRow> rows{};  ///< that it has read, other than `other`
    int wakes = 0;
  };

  Lane& join(const DestinationRecord& destination, int number = 0) {
    record(destination);
    const auto acquired = ledger->acquire({destination, number, relay, 1h}).value();
    Lane& lane = lanes.emplace_back(
        Lane{acquired.lease, detail::open_log_reader(watched, acquired, {}, shared)});
    lane.reader->serve({}, [&lane] { ++lane.wakes; });
    return lane;
  }

  std::optional<detail::SourceRows> try_read(Lane& lane) const {
    std::optional<detail::SourceRows> read = lane.reader->read(lane.lease, budget, now);
    if (!read) return read;
    for (const detail::SourceRow& row : read->rows) {
      if (row.kind != detail::SourceRow::Kind::other) lane.rows.push_back(row);
    }
    return read;
  }

  /// Each reads in turn, until it has caught up.
  void read_all() {
    std::vector<Lane*> behind;
    for (Lane& lane : lanes) behind.push_back(&lane);
    while (!behind.empty())
      std::erase_if(behind, [this](Lane* lane) { return !try_read(*lane).value().cut_short; });
  }

  Checkpoint save(const Lane& lane, Checkpoint progress = {}) {
    lane.reader->prepare(progress);
    checkpoint(lane.lease, progress);
    lane.reader->settle(progress);
    return progress;
  }

  /// Each with a key of its own.
  void enqueue_many(int count) const {
    std::vector<Key> keys;
    keys.reserve(static_cast<std::size_t>(count));
    for (int key = 0; key < count; ++key) keys.emplace_back(std::to_string(key));
    enqueue_keys(keys);
  }

  static std::string kinds_of(const Lane& lane) {
    std::string letters;
    for (const auto& row : lane.rows) letters += ".dhr"[static_cast<std::size_t>(row.kind)];
    return letters;
  }

  const std::string relay = new_uuid();
  const DestinationRecord audit{"audit", "amqp"};
  detail::Budget budget = ample;
  detail::Instant now{1h};
  WatchedLog watched{log};
  std::shared_ptr<detail::SharedReads> shared = std::make_shared<detail::SharedReads>();
  std::list<Lane> lanes;
};

}  // namespace postrider::test
