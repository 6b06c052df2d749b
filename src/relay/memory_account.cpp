// What one lane asks of the budget.
#include <algorithm>
#include <utility>

#include "relay/memory_budget.hpp"

namespace postrider::detail {

MemoryBudget::Account::Account(MemoryBudget& budget, Borrower borrower)
    : budget_(budget), borrower_(std::move(borrower)) {
  const std::scoped_lock lock(budget_.mutex_);
  lent_to_destination_ = &budget_.lent_by_destination_[borrower_.destination];
  budget_.accounts_.push_back(this);
  budget_.divide();
}

MemoryBudget::Account::~Account() {
  const std::scoped_lock lock(budget_.mutex_);
  held_ = reserved_ = 0;
  budget_.book(*this);
  budget_.line_.remove(this);
  budget_.accounts_.remove(this);
  if (std::ranges::count(budget_.accounts_, lent_to_destination_, &Account::lent_to_destination_) ==
      0) {
    budget_.lent_by_destination_.erase(borrower_.destination);
  }
  budget_.divide();
}

std::size_t MemoryBudget::Account::own() const {
  const std::scoped_lock lock(budget_.mutex_);
  return budget_.own_;
}

void MemoryBudget::Account::hold(std::size_t held, Instant now) {
  const std::scoped_lock lock(budget_.mutex_);
  if (held < held_) {
    moved_at_ = now;
    const std::size_t repaid = held <= budget_.own_ ? owed_ : std::min(owed_, held_ - held);
    if (owed_ > 0 && repaid == owed_) was_slow_ = now > owes_since_ + patience;
    owed_ -= repaid;
  }
  if (owed_ == 0 && held > budget_.own_) {
    owed_ = held / 2;
    owes_since_ = now;
  }
  const bool has_repaid = loan_ > 0 && held < held_;
  held_ = held;
  budget_.book(*this);
  if (has_repaid) budget_.serve_line(now);
}

void MemoryBudget::Account::end_reservation(Instant now) {
  const std::scoped_lock lock(budget_.mutex_);
  budget_.line_.remove(this);
  awaited_ = reserved_ = 0;
  budget_.book(*this);
  budget_.serve_line(now);
}

void MemoryBudget::Account::clear(Instant now) {
  end_reservation(now);
  hold(0, now);
  const std::scoped_lock lock(budget_.mutex_);
  must_give_way_ = false;
}

bool MemoryBudget::Account::has_spare(std::size_t bytes, Instant now) {
  const std::scoped_lock lock(budget_.mutex_);
  if (held_ + bytes <= budget_.own_) return true;
  if (held_ + bytes <= budget_.own_ + loan_ + budget_.spare_for(*this, now)) return true;
  if (!is_slow(now) && now < moved_at_ + patience) budget_.trim_slow_lanes(now);
  return false;
}

std::size_t MemoryBudget::Account::reserve_some(std::size_t least, std::size_t most, Instant now) {
  const std::scoped_lock lock(budget_.mutex_);
  // Most reads bring far less than they reserve, so one must not keep the others from theirs.
  const std::size_t room = budget_.own_ + loan_ + budget_.spare_for(*this, now) / 3;
  reserved_ = std::min(std::max(room - std::min(room, held_), least), most);
  budget_.book(*this);
  return reserved_;
}

bool MemoryBudget::Account::reserve(std::size_t bytes, Instant now) {
  const std::scoped_lock lock(budget_.mutex_);
  if (held_ + bytes > budget_.own_ + loan_ + budget_.spare_for(*this, now)) return false;
  reserved_ = std::max(reserved_, bytes);
  budget_.book(*this);
  return true;
}

bool MemoryBudget::Account::reserve_in_turn(std::size_t bytes, Instant now) {
  const std::scoped_lock lock(budget_.mutex_);
  if (reserved_ >= bytes) return true;
  if (std::exchange(awaited_, bytes) == 0) budget_.line_.push_back(this);
  budget_.serve_line(now);
  return awaited_ == 0;
}

bool MemoryBudget::Account::must_give_way() const {
  const std::scoped_lock lock(budget_.mutex_);
  return must_give_way_;
}

bool MemoryBudget::Account::is_slow(Instant now) const {
  return was_slow_ || (owed_ > 0 && now > owes_since_ + patience);
}

}  // namespace postrider::detail
