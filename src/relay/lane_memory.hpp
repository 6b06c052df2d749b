#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "lane/rows.hpp"
#include "relay/memory_budget.hpp"

namespace postrider::detail {

/// Fits one lane's reads into the relay's budget. A read is as large as can be spared. If its
/// payloads are refused, the lane waits for a *grant*, and then reads one large message at most.
/// For the lane's thread.
class LaneMemory final : private ReadRoom {
 public:
  LaneMemory(std::shared_ptr<MemoryBudget> budget, MemoryBudget::Borrower borrower);

  /// What the lane has, and what its reader keeps.
  void hold(Budget window, std::size_t kept_bytes, Instant now);
  /// Whether the lane may read.
  bool has_room(Instant now);

  /// What a read may bring of `wanted`. It lasts until one of the next two.
  Budget begin_read(Budget wanted, Instant now);
  /// Comes after `hold`.
  void end_read(std::size_t rows, Instant now);
  /// After a read that was refused, or has failed.
  void end_reservation(Instant now);

  /// The lane is gone.
  void clear();

  [[nodiscard]] bool must_give_way() const { return account_.must_give_way(); }
  /// It waits for nothing, and holds next to nothing.
  [[nodiscard]] bool is_at_ease() const { return needed_ == 0 && held_ <= 8 * cost_of_row; }

 private:
  void require(std::size_t bytes) override;
  bool reserve_needed(Instant now);
  [[nodiscard]] std::size_t least_for_read() const;

  std::shared_ptr<MemoryBudget> budget_;
  MemoryBudget::Account account_;
  Instant now_;
  std::size_t held_ = 0;
  bool is_window_empty_ = true;
  std::size_t usual_bytes_ = 0;  ///< of a row, in the last read that had any

  std::size_t needed_ = 0;  ///< for the next read
  std::optional<Instant> granted_at_;

  // Of the read that is under way.
  std::size_t held_before_ = 0;
  std::size_t reserved_ = 0;
  std::size_t rows_ = 0;
};

}  // namespace postrider::detail
