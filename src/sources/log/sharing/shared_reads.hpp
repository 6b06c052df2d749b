#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "sources/log/sharing/block.hpp"

namespace postrider::detail {

struct SharingLimits {
  std::size_t bytes = std::size_t{16} << 20U;  ///< of the blocks that are kept
  Seq reach = 100'000;                         ///< a lane that is further behind gets no block
};

/// Where the lanes of one source take turns at reading its log, and leave each other the blocks.
/// A block goes only to those whose lease was held before its read began and after it ended. So
/// whatever makes a lane forget its rows makes it forget those blocks. Nobody blocks here: a lane
/// that must wait is woken. Thread-safe.
class SharedReads {
 public:
  /// A lane, for as long as it has one lease.
  using Member = Tick;

  struct Offer {
    std::shared_ptr<const Block> block{};
    Seq last_parked = 0;
  };
  struct Offers {
    std::vector<Offer> blocks{};  ///< by the order of their reads
    std::shared_ptr<const ParkedSummary> parked{};
    Tick parked_as_of = 0;
    std::size_t members = 0;
  };
  /// With no leases and no wait, the lane reads for itself.
  struct Turn {
    bool must_wait = false;
    std::vector<Member> members{};  ///< first the one whose turn it is
    std::vector<Lease> leases{};
    Tick begun = 0;
    std::shared_ptr<void> hold{};  ///< others wait until this goes
  };

  explicit SharedReads(SharingLimits limits = {}) : limits_(limits) {}

  Tick tick() { return ++ticks_; }
  /// A block that was read before now does not show that the log has nothing more.
  void note_commit() { last_commit_ = tick(); }
  [[nodiscard]] Tick last_commit() const { return last_commit_; }

  Member join(const Lease& lease, Seq high);
  /// `wake` must not call back.
  void wake_by(Member member, std::function<void()> wake);
  void leave(Member member);

  Offers offers_for(Member member, Instant now);
  /// The lane has read up to `high`, and needs these blocks no more.
  void move_on(Member member, Seq high, std::span<const Tick> finished);

  /// For a lane that can use none of its offers, and would read so many rows.
  Turn ask_for_turn(Member member, std::size_t most_rows, bool is_in_backlog, Instant now);
  /// Ends the turn.
  void publish(Turn& turn, const std::shared_ptr<const Block>& block);

  void drop_old_blocks(Instant now);
  /// An equal share of the bytes that are kept.
  [[nodiscard]] std::size_t bytes_of_each() const {
    return kept_bytes_ / std::max<std::size_t>(reader_count_, 1);
  }

 private:
  struct Reader {
    Lease lease{};
    Seq high = 0;
    std::function<void()> wake = [] {};
    std::map<Tick, Offer> offers{};
    std::shared_ptr<const ParkedSummary> parked{};
    Tick parked_as_of = 0;
    std::optional<Instant> first_read_at{};
    Instant last_read_at{};
    std::optional<Instant> turn_began_at{};
    bool has_new_offer = false;
    bool waits = false;  ///< to be woken when a turn ends
    bool has_lost_lease = false;
  };
  struct Kept {
    std::shared_ptr<const Block> block{};
    std::size_t bytes = 0;
    std::size_t takers = 0;
  };

  [[nodiscard]] bool should_let_others_catch_up(const Reader& reader, Instant now) const;
  void offer(const Turn& turn, const std::shared_ptr<const Block>& block);
  void end_turn(Member member);
  void take_back(Reader& reader, Tick block);
  void take_all_back(Reader& reader);
  void drop_oldest_block();

  const SharingLimits limits_;
  std::atomic<Tick> ticks_ = 0;
  std::atomic<Tick> last_commit_ = 0;
  std::mutex mutex_;
  std::map<Member, Reader> readers_;
  std::map<Tick, Kept> kept_;  ///< by `Block::read`
  // These two change under the lock, and each lane looks at them at each step.
  std::atomic<std::size_t> kept_bytes_ = 0;
  std::atomic<std::size_t> reader_count_ = 0;
  Instant last_turn_at_{};
};

}  // namespace postrider::detail
