#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>

#include <postrider/destination.hpp>

#include "base/instant.hpp"
#include "lane/rows.hpp"
#include "lane/window.hpp"

namespace postrider::detail {

/// One of so many equal parts of the window.
Budget share_of(const Destination& destination, std::size_t parts);

/// When a lane reads its source and its parked rows, and how much. Parked rows take at most half of
/// the window, and beside live traffic they come in small batches, so that it never waits long.
class ReadPlan {
 public:
  ReadPlan(const Destination& destination, const Window& window)
      : destination_(destination), window_(window), rows_per_key_(share_of(destination, 16).rows) {}

  [[nodiscard]] std::optional<Budget> room_for_source() const;
  [[nodiscard]] std::optional<Budget> room_for_parked() const;
  /// How many messages fill the window, if they are as large as those in it.
  [[nodiscard]] std::size_t rows_that_fit() const;
  [[nodiscard]] Instant source_due_at() const { return source_due_at_; }
  [[nodiscard]] Instant parked_due_at() const { return parked_due_at_; }
  /// When parked rows may next be read, if so many messages are waiting for the transport.
  [[nodiscard]] Instant parked_turn_at(std::size_t outstanding, Instant now) const;
  [[nodiscard]] Budget source_request(Budget room) const;
  [[nodiscard]] ParkedRequest request(Budget room, Instant now) const;
  [[nodiscard]] bool has_caught_up() const { return caught_up_ && !is_out_of_memory_; }

  void on_source_read(const SourceRows& batch, bool is_unsaved, bool bell_is_armed, Instant now);
  /// The source has rows, but none that is worth reading yet.
  void put_off_source(Instant now);
  /// Another lane reads for this one.
  void wait_for_source(Instant now);
  void on_parked_read(const ParkedRequest& request, const ParkedRows& batch, Instant now);

  void set_out_of_memory(bool is_out) { is_out_of_memory_ = is_out; }
  void put_off_poll(Instant until) { source_due_at_ = std::max(source_due_at_, until); }
  void wake() { source_due_at_ = {}; }
  void wake_parked() { parked_due_at_ = {}; }

 private:
  [[nodiscard]] bool has_source_traffic(Instant now) const;
  [[nodiscard]] bool has_live_traffic(Instant now) const;

  const Destination& destination_;
  const Window& window_;
  Instant source_due_at_;
  Instant last_row_at_;  ///< reads get rarer as this recedes
  bool caught_up_ = false;
  std::size_t rows_per_read_ = destination_.batch_size;
  bool is_out_of_memory_ = false;
  bool bell_is_armed_ = false;
  Instant parked_due_at_;
  Instant parked_read_at_;
  bool parked_went_last_ = false;
  std::size_t rows_per_key_;
};

}  // namespace postrider::detail
