#include "transports/rabbitmq/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "transports/rabbitmq/amqp.hpp"

namespace postrider::rabbitmq {

const Addressed* Pipeline::next() const {
  if (waiting_.empty() || in_flight_.size() >= limit_) return nullptr;
  // A return names only the id, so a second attempt waits until the first is confirmed.
  return by_id_.contains(waiting_.front().parcel.message->id) ? nullptr : &waiting_.front();
}

void Pipeline::published() {
  InFlight& flight =
      in_flight_.emplace_hint(in_flight_.end(), ++last_tag_, InFlight{std::move(waiting_.front())})
          ->second;
  waiting_.pop_front();
  by_id_.emplace(flight.addressed.parcel.message->id, &flight);
}

void Pipeline::refuse_next(Outcome outcome) {
  answer(waiting_.front().parcel, std::move(outcome));
  waiting_.pop_front();
}

void Pipeline::returned(std::string_view message_id) {
  const auto found = by_id_.find(message_id);
  // Going on would count the returned message, whichever it is, as delivered.
  if (found == by_id_.end()) throw Broken("the broker returned a message that is not in flight");
  found->second->returned = true;
}

void Pipeline::acknowledged(std::uint64_t tag, bool multiple) {
  settle(tag, multiple, [](const InFlight& flight) -> Outcome {
    if (!flight.returned) return {Outcome::Kind::delivered};
    const auto& [parcel, exchange, routing_key] = flight.addressed;
    return {Outcome::Kind::unroutable,
            fmt::format("no queue takes the type {:?}: bind one to the exchange {:?} with the "
                        "routing key {:?}",
                        parcel.message->type, exchange, routing_key)};
  });
}

void Pipeline::refused(std::uint64_t tag, bool multiple) {
  settle(tag, multiple, [](const InFlight&) -> Outcome {
    return {Outcome::Kind::failed,
            "RabbitMQ refused the message (nack): a queue is full or unavailable"};
  });
}

void Pipeline::settle(std::uint64_t tag, bool multiple, Outcome (*outcome_of)(const InFlight&)) {
  const auto end = in_flight_.upper_bound(tag);
  for (auto at = multiple ? in_flight_.begin() : in_flight_.lower_bound(tag); at != end;) {
    InFlight& flight = at->second;
    answer_once(flight, outcome_of(flight));
    by_id_.erase(flight.addressed.parcel.message->id);
    at = in_flight_.erase(at);
    if (suspects_ > 0) {
      --suspects_;
    } else {
      limit_ = std::min(limit_ + 1, capacity);
    }
  }
}

void Pipeline::channel_closed(const Outcome& charge) {
  if (in_flight_.size() == 1) answer_once(in_flight_.begin()->second, charge);
  limit_ = 1;
  suspects_ = 0;
  for (auto at = in_flight_.rbegin(); at != in_flight_.rend(); ++at) {
    if (at->second.answered) continue;
    waiting_.push_front(std::move(at->second.addressed));
    ++suspects_;
  }
  forget_channel();
}

void Pipeline::blocked(const Outcome& outcome) { answer_all(outcome, outcome); }

void Pipeline::connection_lost(const Outcome& for_in_flight, const Outcome& for_waiting) {
  answer_all(for_in_flight, for_waiting);
  forget_channel();
}

void Pipeline::answer_all(const Outcome& for_in_flight, const Outcome& for_waiting) {
  for (auto& [tag, flight] : in_flight_) {
    if (!flight.answered) answer_once(flight, for_in_flight);
  }
  while (!waiting_.empty()) refuse_next(for_waiting);
  suspects_ = 0;
}

void Pipeline::answer_once(InFlight& flight, Outcome outcome) {
  if (!std::exchange(flight.answered, true)) answer(flight.addressed.parcel, std::move(outcome));
}

void Pipeline::forget_channel() {
  by_id_.clear();
  in_flight_.clear();
  last_tag_ = 0;
}

void Pipeline::answer(const Parcel& parcel, Outcome outcome) {
  receipts_.push_back({parcel.ticket, std::move(outcome)});
}

std::vector<Receipt> Pipeline::take_receipts() { return std::exchange(receipts_, {}); }

}  // namespace postrider::rabbitmq
