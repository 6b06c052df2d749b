#include "net/pending.hpp"

#include <algorithm>
#include <utility>

#include <postrider/errors.hpp>

#include "message/behind.hpp"

namespace postrider::net {

void Pending::send_next(const std::function<void(const Parcel&)>& send) {
  const Ticket ticket = waiting_.front().ticket;
  const Parcel& parcel = taken_.add(ticket, {std::move(waiting_.front())}).parcel;
  waiting_.pop_front();
  if (parcel.follows && find(ticket - 1) == nullptr)
    return answer(ticket, detail::outcome_behind());
  try {
    send(parcel);
  } catch (const InvalidMessage& invalid) {
    answer(ticket, {Outcome::Kind::rejected, invalid.what()});
  }
}

const Parcel* Pending::find(Ticket ticket) const {
  const Taken* const taken = taken_.find(ticket);
  return taken == nullptr ? nullptr : &taken->parcel;
}

bool Pending::is_followed(Ticket ticket) const {
  const Parcel* const next = find(ticket + 1);
  return next != nullptr && next->follows;
}

void Pending::answer(Ticket ticket, Outcome outcome) {
  const Taken* const taken = taken_.find(ticket);
  if (taken == nullptr) return;
  const bool ends_run = outcome.kind != Outcome::Kind::delivered;
  answer_alone(*taken, std::move(outcome));
  while (ends_run && is_followed(ticket))
    answer_alone(*taken_.find(++ticket), detail::outcome_behind());
}

void Pending::answer_alone(const Taken& taken, Outcome outcome) {
  const Ticket ticket = taken.parcel.ticket;
  if (taken.is_held) --held_;
  if (!outcome.reason.empty()) {
    outcome.reason = routes_.without_secrets(std::move(outcome.reason), *taken.parcel.message);
    if (!broker_.empty()) outcome.reason = broker_ + ": " + outcome.reason;
  }
  receipts_.push_back({ticket, std::move(outcome)});
  taken_.erase(ticket, taken);
  if (suspects_ > 0) {
    --suspects_;
  } else {
    ++limit_;
  }
}

void Pending::hold(Ticket ticket) {
  Taken* const taken = taken_.find(ticket);
  if (taken == nullptr || std::exchange(taken->is_held, true)) return;
  taken->is_sent = false;
  ++held_;
}

void Pending::mark_sent(Ticket ticket) {
  if (Taken* const taken = taken_.find(ticket)) taken->is_sent = true;
}

void Pending::resume(Ticket ticket) {
  Taken* const taken = taken_.find(ticket);
  if (taken == nullptr) return;
  if (taken->is_held) --held_;
  waiting_.push_front(std::move(taken->parcel));
  taken_.erase(ticket, *taken);
}

std::vector<Pending::Ticket> Pending::tickets_taken() const {
  std::vector<Ticket> tickets;
  tickets.reserve(taken_.size());
  taken_.for_each([&](const Taken& taken) { tickets.push_back(taken.parcel.ticket); });
  std::ranges::sort(tickets);
  return tickets;
}

void Pending::resend() {
  for (auto tickets = tickets_taken(); !tickets.empty(); tickets.pop_back()) {
    if (!taken_.find(tickets.back())->is_held) resume(tickets.back());
  }
}

void Pending::resend_singly(const Outcome& outcome) {
  if (in_flight() == 1) {
    const std::vector<Ticket> tickets = tickets_taken();
    answer(*std::ranges::find_if(tickets, [&](Ticket one) { return !taken_.find(one)->is_held; }),
           outcome);
  }
  limit_ = 1;
  suspects_ = in_flight();
  resend();
}

void Pending::answer_all(const Outcome& for_in_flight, const Outcome& for_waiting) {
  suspects_ = 0;
  for (const Ticket ticket : tickets_taken()) {
    if (const Taken* const taken = taken_.find(ticket))
      answer(ticket, taken->is_sent ? for_in_flight : for_waiting);
  }
  while (may_send()) send_next([&](const Parcel& parcel) { answer(parcel.ticket, for_waiting); });
}

std::vector<Receipt> Pending::take_receipts() { return std::exchange(receipts_, {}); }

}  // namespace postrider::net
