#include "net/unhandled.hpp"

#include <algorithm>
#include <utility>

namespace postrider::net {
namespace {

constexpr std::size_t most_unhandled_bytes = std::size_t{32} * 1024 * 1024;

}  // namespace

Unhandled::Number Unhandled::add(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  sizes_.emplace_back(bytes);
  bytes_ += bytes;
  return first_ + sizes_.size() - 1;
}

bool Unhandled::is_full() const {
  const std::scoped_lock lock(mutex_);
  return bytes_ >= most_unhandled_bytes;
}

void Unhandled::handle(Number first, std::size_t count) {
  const std::scoped_lock lock(mutex_);
  const bool was_full = bytes_ >= most_unhandled_bytes;
  for (Number number = std::max(first, first_); number < first + count; ++number) {
    bytes_ -= std::exchange(sizes_.at(number - first_), std::nullopt).value_or(0);
  }
  const bool is_woken = handled_ > 0;
  for (; !sizes_.empty() && !sizes_.front(); sizes_.pop_front()) {
    ++first_;
    ++handled_;
  }
  if (was_full || (handled_ > 0 && !is_woken)) waiter_.wake();
}

std::size_t Unhandled::take_handled() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(handled_, 0);
}

void Unhandled::abandon() {
  const std::scoped_lock lock(mutex_);
  first_ += sizes_.size();
  sizes_.clear();
  handled_ = bytes_ = 0;
}

bool Unhandled::has(Number number) const {
  const std::scoped_lock lock(mutex_);
  return number >= first_;
}

}  // namespace postrider::net
