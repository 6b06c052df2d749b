#include "relay/memory_budget.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include <postrider/errors.hpp>

#include "relay/lane_memory.hpp"

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mib = std::size_t{1024} * 1024;
constexpr std::size_t largest_payload = limits::payload_bytes;

/// Lanes that read messages of one size, as the driver has them do.
class SharedMemory : public testing::Test {
 protected:
  static constexpr std::size_t total = 192 * mib;
  static constexpr Duration turn = 30s;

  struct Reader {
    Reader(SharedMemory& its_test, const std::string& destination)
        : test(its_test), memory(test.budget_, {destination, turn, [this] { ++wakes; }}) {}

    /// Whether the messages came. It tries twice, as a lane does after a refusal.
    bool read(std::size_t size, std::size_t count = 1) {
      return try_read(size, count) || try_read(size, count);
    }

    bool try_read(std::size_t size, std::size_t count) {
      if (window.bytes >= 24 * mib || window.rows >= 4500 || !memory.has_room(test.now_))
        return false;
      const Budget given = memory.begin_read({1500, 32 * mib - window.bytes}, test.now_);
      const std::size_t rows = std::min({count, given.rows, (given.bytes + size - 1) / size});
      try {
        if (asks_first) given.require_room(rows * size);
      } catch (const ReadRoom::Refused&) {
        memory.end_reservation(test.now_);
        return false;
      }
      test.peak_ = std::max(test.peak_, test.budget_->used());
      window = {window.rows + rows, window.bytes + rows * size};
      memory.hold(window, 0, test.now_);
      memory.end_read(rows, test.now_);
      return true;
    }

    void deliver_all() {
      window = {};
      memory.hold(window, 0, test.now_);
    }

    bool give_way_if_asked() {
      if (!memory.must_give_way()) return false;
      deliver_all();
      memory.clear();
      return true;
    }

    SharedMemory& test;
    int wakes = 0;
    bool asks_first = true;
    LaneMemory memory;
    Budget window;
  };

  Reader& lane_of(const std::string& destination) {
    return lanes_.emplace_back(*this, destination);
  }

  std::vector<Reader*> lanes_of(const std::string& destination, int count) {
    std::vector<Reader*> added;
    while (std::ssize(added) < count) added.push_back(&lane_of(destination));
    return added;
  }

  static int readers_among(const std::vector<Reader*>& lanes, std::size_t size) {
    return static_cast<int>(
        std::ranges::count_if(lanes, [&](Reader* one) { return one->read(size); }));
  }

  std::shared_ptr<MemoryBudget> budget_ = std::make_shared<MemoryBudget>(total);
  Instant now_ = Instant() + 1h;
  std::size_t peak_ = 0;
  std::list<Reader> lanes_;
};

TEST_F(SharedMemory, ABudgetThatIsTooSmallIsRefused) {
  EXPECT_THROW(MemoryBudget{mib}, ConfigError);
}

TEST_F(SharedMemory, ALaneThatIsAloneFillsItsWindow) {
  Reader& lane = lane_of("only");
  EXPECT_TRUE(lane.read(largest_payload, 2));
  EXPECT_EQ(lane.window.bytes, 32 * mib);
}

TEST_F(SharedMemory, TheLargestMessagePassesTheSmallestBudgetOneAtATime) {
  budget_ = std::make_shared<MemoryBudget>(MemoryBudget::least_total);
  Reader& first = lane_of("a");
  Reader& second = lane_of("b");
  EXPECT_TRUE(first.read(largest_payload));
  EXPECT_FALSE(second.read(largest_payload));
  const int wakes = second.wakes;
  first.deliver_all();
  EXPECT_GT(second.wakes, wakes);
  EXPECT_FALSE(first.read(largest_payload));
  EXPECT_TRUE(second.read(largest_payload));
}

TEST_F(SharedMemory, OneDestinationLeavesRoomForAnothersLargestMessage) {
  const auto hanging = lanes_of("hanging", 24);
  Reader& healthy = lane_of("healthy");
  EXPECT_GT(readers_among(hanging, 10 * mib), 1);
  for (int round = 0; round < 5; ++round) {
    EXPECT_TRUE(healthy.read(largest_payload));
    healthy.deliver_all();
    EXPECT_EQ(readers_among(hanging, 10 * mib), 0);
  }
}

TEST_F(SharedMemory, SmallMessagesFlowWhileAllIsLent) {
  std::vector<Reader*> hanging;
  for (const char* const name : {"a", "b", "c", "d", "e", "f"}) hanging.push_back(&lane_of(name));
  Reader& healthy = lane_of("healthy");
  EXPECT_LT(readers_among(hanging, largest_payload), 6);
  EXPECT_TRUE(healthy.read(256, 1500));
  EXPECT_GT(healthy.window.rows, 500U);
}

TEST_F(SharedMemory, SlowLanesGiveWayToAHealthyOneAndStayOutOfItsWay) {
  std::vector<Reader*> hanging;
  for (const char* const name : {"a", "b", "c"}) hanging.push_back(&lane_of(name));
  Reader& healthy = lane_of("healthy");
  lanes_of("idle", 20);
  ASSERT_EQ(readers_among(hanging, largest_payload), 3);
  EXPECT_FALSE(healthy.read(largest_payload));
  EXPECT_EQ(std::ranges::count_if(hanging, &Reader::give_way_if_asked), 0);

  now_ += MemoryBudget::patience + 1ms;
  EXPECT_FALSE(healthy.read(largest_payload));
  EXPECT_EQ(std::ranges::count_if(hanging, &Reader::give_way_if_asked), 2);
  for (int round = 0; round < 5; ++round) {
    EXPECT_EQ(readers_among(hanging, largest_payload), 0);
    EXPECT_TRUE(healthy.read(largest_payload));
    healthy.deliver_all();
  }
}

TEST_F(SharedMemory, NobodyGivesWayWhileNobodyWaits) {
  const auto hanging = lanes_of("hanging", 3);
  ASSERT_EQ(readers_among(hanging, largest_payload), 3);
  now_ += 1h;
  readers_among(hanging, 100);
  EXPECT_EQ(std::ranges::count_if(hanging, &Reader::give_way_if_asked), 0);
}

TEST_F(SharedMemory, HangingLanesTakeTurnsThatOutlastTheirTimeout) {
  const auto hanging = lanes_of("hanging", 12);
  std::map<Reader*, Instant> read_at;
  std::map<Reader*, Instant::duration> longest_turn;
  for (const Instant end = now_ + 30min; now_ < end; now_ += 1s) {
    for (Reader* const lane : hanging) {
      if (lane->give_way_if_asked())
        longest_turn[lane] = std::max(longest_turn[lane], now_ - read_at[lane]);
      if (lane->window.rows == 0 && lane->read(largest_payload)) read_at[lane] = now_;
    }
  }
  for (Reader* const lane : hanging) EXPECT_GT(longest_turn[lane], turn);
}

TEST_F(SharedMemory, AStreamThatHasOverrunWaitsInLineForItsNextMessage) {
  const auto streams = lanes_of("wal", 12);
  for (Reader* const stream : streams) {
    stream->asks_first = false;
    ASSERT_TRUE(stream->read(largest_payload));
  }
  for (Reader* const stream : streams) stream->deliver_all();
  EXPECT_LT(readers_among(streams, largest_payload), 6);
}

TEST_F(SharedMemory, ItHoldsAndStarvesNobodyUnderAnyMix) {
  for (unsigned seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    std::minstd_rand random(seed);
    lanes_.clear();
    std::vector<Reader*> all;
    for (std::size_t count = 2 + random() % 30; all.size() < count;)
      all.push_back(&lane_of(std::to_string(random() % 4)));
    const std::size_t hanging = random() % all.size();
    std::vector<int> deliveries(all.size());
    for (int step = 0; step < 3000; ++step, now_ += 100ms) {
      for (std::size_t at = 0; at < all.size(); ++at) {
        Reader& lane = *all[at];
        lane.give_way_if_asked();
        if (at >= hanging && lane.window.rows > 0 && random() % 2 == 0) {
          lane.deliver_all();
          ++deliveries[at];
        }
        lane.read(largest_payload >> (at % 3 * 7), 1500);
      }
    }
    for (std::size_t at = hanging; at < all.size(); ++at) EXPECT_GT(deliveries[at], 20) << at;
  }
  EXPECT_GT(peak_, total / 2);
  EXPECT_LE(peak_, total);
}

}  // namespace
}  // namespace postrider::detail
