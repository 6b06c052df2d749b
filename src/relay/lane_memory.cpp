#include "relay/lane_memory.hpp"

#include <algorithm>
#include <utility>

namespace postrider::detail {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = kibibyte * kibibyte;
constexpr std::size_t least_rows = 16;
/// The read that needs a grant may not be the next, as when it is for a route's probe.
constexpr Duration life_of_grant{1000};

std::size_t cost_of(Budget some) { return some.rows * cost_of_row + some.bytes * cost_of_byte; }

/// With rows of twice the usual size, since a database sends larger ones in a second statement.
Budget within(std::size_t cost, Budget wanted, std::size_t usual_bytes) {
  if (cost_of(wanted) <= cost) return wanted;
  const std::size_t row = cost_of({1, std::clamp(2 * usual_bytes, kibibyte / 2, 8 * kibibyte)});
  const std::size_t rows = std::min(std::max(cost / row, least_rows), wanted.rows);
  const std::size_t bytes = (cost - std::min(cost, rows * cost_of_row)) / cost_of_byte;
  return {rows, std::min(std::max(bytes, kibibyte), wanted.bytes)};
}

}  // namespace

LaneMemory::LaneMemory(std::shared_ptr<MemoryBudget> budget, MemoryBudget::Borrower borrower)
    : budget_(std::move(budget)), account_(*budget_, std::move(borrower)) {}

void LaneMemory::hold(Budget window, std::size_t kept_bytes, Instant now) {
  now_ = now;
  is_window_empty_ = window.rows == 0;
  // What only the reader has is not copied.
  held_ = cost_of(window) + kept_bytes - std::min(kept_bytes, window.bytes);
  account_.hold(held_, now);  // even if it is the same, since new lanes make its own part smaller
}

bool LaneMemory::has_room(Instant now) {
  if (granted_at_ && now > *granted_at_ + life_of_grant) {
    needed_ = 0;
    end_reservation(now);
  }
  if (needed_ > 0) return granted_at_ || reserve_needed(now);
  return is_window_empty_ || account_.has_spare(least_for_read(), now);
}

// One that has a loan has messages to send, and so does not take a place in the line.
bool LaneMemory::reserve_needed(Instant now) {
  const bool is_granted = is_window_empty_ || held_ <= account_.own()
                              ? account_.reserve_in_turn(needed_, now)
                              : account_.reserve(needed_, now);
  if (is_granted) granted_at_ = now;
  return is_granted;
}

std::size_t LaneMemory::least_for_read() const {
  return std::min(account_.own() / 2, 2 * mebibyte);
}

Budget LaneMemory::begin_read(Budget wanted, Instant now) {
  now_ = now;
  held_before_ = held_;
  wanted.bytes = std::min(wanted.bytes, mebibyte * mebibyte);  // so that no cost wraps
  const std::size_t least = least_for_read();
  reserved_ = granted_at_ ? needed_ : account_.reserve_some(least, cost_of(wanted), now);
  Budget given = within(granted_at_ ? std::min(least, needed_) : reserved_, wanted, usual_bytes_);
  rows_ = given.rows;
  given.room = this;
  return given;
}

void LaneMemory::require(std::size_t bytes) {
  const std::size_t cost = cost_of({rows_, bytes});
  if (cost <= reserved_) return;
  if (!account_.reserve(cost, now_)) {
    needed_ = granted_at_ ? cost : std::min(cost, cost_of_largest + least_for_read());
    throw Refused();
  }
  reserved_ = cost;
}

void LaneMemory::end_read(std::size_t rows, Instant now) {
  const std::size_t brought = held_ - std::min(held_, held_before_);
  if (rows > 0) usual_bytes_ = (std::max(brought / rows, cost_of_row) - cost_of_row) / cost_of_byte;
  if (granted_at_ && brought <= least_for_read() && 2 * brought < needed_) return;
  // A stream cannot tell sizes beforehand, so its next message is taken to be as large.
  const bool has_overrun = brought > reserved_ + cost_of({0, mebibyte});
  needed_ = has_overrun ? std::min(brought, cost_of_largest) : 0;
  end_reservation(now);
}

void LaneMemory::end_reservation(Instant now) {
  granted_at_.reset();
  account_.end_reservation(now);
}

void LaneMemory::clear() {
  held_ = needed_ = 0;
  is_window_empty_ = true;
  granted_at_.reset();
  account_.clear(now_);
}

}  // namespace postrider::detail
