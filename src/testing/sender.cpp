#include "testing/sender.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/enumeration.hpp"
#include "base/transformed.hpp"
#include "message/json_lines.hpp"
#include "message/settled.hpp"
#include "testing/eventually.hpp"

namespace postrider::testing {

using detail::eventually;

std::string describe(const Message& message) {
  return detail::to_json_line(message).substr(0, 1000);
}

std::string describe(const Outcome& outcome) {
  return fmt::format("{} ({})", detail::entry_for(detail::outcome_names, outcome.kind),
                     outcome.reason);
}

Message make_message(std::string payload) {
  return {.id = new_uuid(),
          .type = message_type,
          .payload = std::move(payload),
          .content_type = "application/json",
          .occurred_at = parse_time("2026-01-31T09:30:00.123456Z").value()};
}

std::vector<Message> make_messages(std::size_t count) {
  std::vector<Message> messages;
  messages.reserve(count);
  while (messages.size() < count) messages.push_back(make_message(std::to_string(messages.size())));
  return messages;
}

std::vector<Message> make_run(std::size_t count) {
  std::vector<Message> messages = make_messages(count);
  for (Message& message : messages) message.key = "order-7";
  return messages;
}

std::vector<std::string> first_arrivals(const std::vector<Message>& messages) {
  std::vector<std::string> ids;
  std::set<std::string> seen;
  for (const Message& message : messages) {
    if (seen.insert(message.id).second) ids.push_back(message.id);
  }
  return ids;
}

std::vector<std::string> ids_of(const std::vector<Message>& messages) {
  return detail::transformed(messages, &Message::id);
}

Sender::Sender(const Endpoint& endpoint, OnFault on_fault, std::uint32_t replay_mark)
    : on_fault_(std::move(on_fault)),
      transport_(
          endpoint.open({"orders", [this](const std::vector<Receipt>& receipts) { take(receipts); },
                         replay_mark})) {}

Sender::~Sender() { close(); }

Sender::Tickets Sender::start(const std::vector<Message>& messages, bool as_run) {
  Tickets tickets;
  std::vector<Parcel> parcels;
  for (const Message& message : messages) {
    const std::scoped_lock lock(mutex_);
    tickets.push_back(++last_ticket_);
    if (as_run && !parcels.empty()) followers_.insert(last_ticket_);
    parcels.push_back({.ticket = last_ticket_,
                       .message = std::make_shared<const Message>(message),
                       .follows = followers_.contains(last_ticket_)});
  }
  transport_->send(std::move(parcels));
  return tickets;
}

std::vector<Outcome> Sender::wait(const Tickets& tickets) const {
  std::vector<Outcome> found;
  const bool all_came = eventually([&] {
    const std::scoped_lock lock(mutex_);
    while (found.size() < tickets.size() && outcomes_.contains(tickets[found.size()])) {
      found.push_back(outcomes_.at(tickets[found.size()]));
    }
    return found.size() == tickets.size();
  });
  if (!all_came) throw Failure("a parcel got no receipt");
  return found;
}

std::vector<Outcome> Sender::outcomes() const {
  const std::scoped_lock lock(mutex_);
  return detail::transformed(outcomes_, [](const auto& entry) { return entry.second; });
}

std::vector<Outcome> Sender::send(const std::vector<Message>& messages) {
  std::vector<Outcome> found;
  for (auto next = messages.begin(); next != messages.end();) {
    const auto end =
        next + std::min(messages.end() - next, static_cast<std::ptrdiff_t>(capacity()));
    for (Outcome& outcome : wait(start({next, end}))) found.push_back(std::move(outcome));
    next = end;
  }
  return found;
}

Outcome Sender::send(const Message& message) { return wait(start({message})).front(); }

bool Sender::deliver(const Message& message) {
  return eventually([&] { return send(message).kind == Outcome::Kind::delivered; });
}

void Sender::close() {
  transport_.reset();
  const std::scoped_lock lock(mutex_);
  closed_ = true;
}

bool Sender::is_delivered(std::uint64_t ticket) const {
  return outcomes_.contains(ticket) && outcomes_.at(ticket).kind == Outcome::Kind::delivered;
}

void Sender::take(const std::vector<Receipt>& receipts) {
  const std::scoped_lock lock(mutex_);
  if (closed_) on_fault_("a receipt came after the transport was destroyed");
  for (const auto& [ticket, outcome] : receipts) {
    if (ticket < 1 || ticket > last_ticket_) on_fault_("a receipt has an unknown ticket");
    if (outcome.kind == Outcome::Kind::delivered && followers_.contains(ticket) &&
        !is_delivered(ticket - 1)) {
      on_fault_("a parcel was delivered before the one that it follows");
    }
    if (!outcomes_.emplace(ticket, outcome).second) on_fault_("a parcel got two receipts");
  }
}

}  // namespace postrider::testing
