#include "relay/mailbox.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace postrider::detail {

void Mailbox::post(std::vector<Receipt> receipts) {
  {
    const std::scoped_lock lock(mutex_);
    std::ranges::move(receipts, std::back_inserter(mail_.receipts));
  }
  arrived_.notify_one();
}

void Mailbox::wake() {
  const std::scoped_lock lock(mutex_);
  mail_.woken = true;
  arrived_.notify_one();
}

void Mailbox::ask_to_stop() {
  const std::scoped_lock lock(mutex_);
  mail_.stop = true;
  arrived_.notify_one();
}

Mailbox::Mail Mailbox::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(mail_, {});
}

void Mailbox::discard_receipts() {
  const std::scoped_lock lock(mutex_);
  mail_.receipts.clear();
}

bool Mailbox::has_mail() const {
  const std::scoped_lock lock(mutex_);
  return filled();
}

void Mailbox::wait_until(Instant deadline) const {
  std::unique_lock lock(mutex_);
  if (deadline > Instant::clock::now()) {
    arrived_.wait_until(lock, deadline, [this] { return filled(); });
  }
}

}  // namespace postrider::detail
