// Who gets a loan, and who gives way.
#include "relay/memory_budget.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <postrider/errors.hpp>

namespace postrider::detail {
namespace {

std::size_t left_of(std::size_t limit, std::size_t used) { return limit - std::min(limit, used); }

}  // namespace

MemoryBudget::MemoryBudget(std::size_t total) : total_(total) {
  if (total < least_total) throw ConfigError("max_memory must be at least 16MiB");
}

std::size_t MemoryBudget::used() const {
  const std::scoped_lock lock(mutex_);
  std::size_t sum = 0;
  for (const Account* const one : accounts_) sum += one->held_ + one->reserved_;
  return sum;
}

std::size_t MemoryBudget::kept_for_line() const {
  return std::min(cost_of_largest, lendable() / 2);
}

std::size_t MemoryBudget::lent_to_slow(Instant now) const {
  std::size_t sum = 0;
  for (const Account* const one : accounts_) sum += one->is_slow(now) ? one->loan_ : 0;
  return sum;
}

std::size_t MemoryBudget::spare_for(const Account& account, Instant now) const {
  if (accounts_.size() == 1) return left_of(lendable(), lent_);
  const bool is_slow = account.is_slow(now);
  const auto goes_first = [&](const Account* waiter) {
    return is_line_short_ || waiter->lent_to_destination_ == account.lent_to_destination_ ||
           (is_slow && waiter->is_slow(now));
  };
  if (std::ranges::any_of(line_, goes_first)) return 0;
  const std::size_t spare = left_of(lendable() - kept_for_line(), lent_);
  return is_slow ? std::min(spare, left_of(lendable() / 2, lent_to_slow(now))) : spare;
}

std::size_t MemoryBudget::further_loan_of(const Account& waiter) const {
  return left_of(waiter.held_ + waiter.awaited_, own_ + waiter.loan_);
}

void MemoryBudget::divide() {
  own_ = total_ / 4 / std::max<std::size_t>(accounts_.size(), 1);
  for (Account* const one : accounts_) book(*one);
}

void MemoryBudget::book(Account& account) {
  const std::size_t loan = left_of(account.held_ + account.reserved_, own_);
  const std::size_t before = std::exchange(account.loan_, loan);
  lent_ = lent_ - before + loan;
  *account.lent_to_destination_ = *account.lent_to_destination_ - before + loan;
}

void MemoryBudget::serve_line(Instant now) {
  while (!line_.empty() && serve_next(now)) {
  }
  if (line_.empty()) return;
  if (!std::ranges::all_of(line_, [&](const Account* one) { return one->is_slow(now); }))
    trim_slow_lanes(now);
  end_a_turn(now);
}

// Nobody passes a waiter that lacks the same as it does, or small messages could starve large ones.
// Each limit lets one loan through, however large.
bool MemoryBudget::serve_next(Instant now) {
  line_.sort([](const Account* one, const Account* other) {
    return *one->lent_to_destination_ == 0 && *other->lent_to_destination_ > 0;
  });
  const std::size_t of_slow = lent_to_slow(now);
  const std::size_t most_for_destination =
      lent_by_destination_.size() > 1 ? lendable() - kept_for_line() : total_;
  std::vector<const std::size_t*> full_destinations;
  bool are_slow_full = false;
  is_line_short_ = false;
  for (Account* const waiter : line_) {
    const std::size_t more = further_loan_of(*waiter);
    const auto exceeds = [&](std::size_t lent, std::size_t limit) {
      return more > 0 && lent > waiter->loan_ && lent + more > limit;
    };
    if (waiter->is_slow(now) && (are_slow_full || exceeds(of_slow, lendable() / 2))) {
      are_slow_full = true;
      continue;
    }
    if (std::ranges::count(full_destinations, waiter->lent_to_destination_) > 0) continue;
    if (exceeds(*waiter->lent_to_destination_, most_for_destination)) {
      full_destinations.push_back(waiter->lent_to_destination_);
      continue;
    }
    is_line_short_ = exceeds(lent_, lendable());
    if (is_line_short_) return false;
    waiter->reserved_ = std::exchange(waiter->awaited_, 0);
    book(*waiter);
    waiter->borrower_.wake();
    line_.remove(waiter);
    return true;
  }
  return false;
}

// The last of them keeps one message, or a slow destination would never get any.
void MemoryBudget::trim_slow_lanes(Instant now) {
  std::vector<Account*> slow;
  std::size_t lent = 0;
  for (Account* const one : accounts_) {
    if (one->owed_ == 0 || one->must_give_way_ || !one->is_slow(now)) continue;
    slow.push_back(one);
    lent += one->loan_;
  }
  std::ranges::sort(slow, {}, &Account::owes_since_);
  for (; lent > lendable() / 2 && (slow.size() > 1 || lent > cost_of_largest); slow.pop_back()) {
    lent -= slow.back()->loan_;
    slow.back()->must_give_way_ = true;
    slow.back()->borrower_.wake();
  }
}

void MemoryBudget::end_a_turn(Instant now) {
  if (std::ranges::any_of(accounts_, &Account::must_give_way_)) return;
  Account* oldest = nullptr;
  for (Account* const one : accounts_) {
    if (one->owed_ == 0 || now <= one->owes_since_ + patience + one->borrower_.turn) continue;
    if (oldest == nullptr || one->owes_since_ < oldest->owes_since_) oldest = one;
  }
  if (oldest == nullptr) return;
  oldest->must_give_way_ = true;
  oldest->borrower_.wake();
}

}  // namespace postrider::detail
