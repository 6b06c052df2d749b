#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>
#include <string>
#include <vector>

#include <postrider/transport.hpp>

#include "base/node_table.hpp"
#include "message/route_names.hpp"

namespace postrider::net {

/// The parcels that a transport has yet to answer. Each gets one receipt. There is no I/O here.
class Pending {
 public:
  using Ticket = std::uint64_t;

  /// `broker` starts each reason, unless it is empty. No reason shows what `routes` hides.
  explicit Pending(std::string broker, detail::RouteNames routes = detail::RouteNames())
      : broker_(std::move(broker)), routes_(std::move(routes)) {}

  void add(Parcel parcel) { waiting_.push_back(std::move(parcel)); }

  /// While `may_send`: gives `send` the next parcel, which is in flight from then on, and stays
  /// valid until it is answered. An InvalidMessage from `send` rejects it. Take all of a run before
  /// any of it is answered as delivered.
  void send_next(const std::function<void(const Parcel&)>& send);

  /// Null unless it is in flight or held. All that follow ignore such a ticket.
  [[nodiscard]] const Parcel* find(Ticket ticket) const;

  /// Whether the next ticket is in flight or held, and follows this one.
  [[nodiscard]] bool is_followed(Ticket ticket) const;

  /// Anything but `delivered` answers the rest of its run too.
  void answer(Ticket ticket, Outcome outcome);

  /// It is no longer in flight, and so takes no other's turn, until it is answered or resumed. It
  /// counts as waiting, unless it is then marked as sent by some other way.
  void hold(Ticket ticket);
  void mark_sent(Ticket ticket);
  /// It is the next to be sent.
  void resume(Ticket ticket);

  /// Those in flight go again, before the others.
  void resend();

  /// For a failure that one of those in flight has caused, and that ended them all. A parcel that
  /// was alone gets `outcome`. Otherwise they go again singly, which repeats each once at most.
  void resend_singly(const Outcome& outcome);

  void answer_all(const Outcome& for_in_flight, const Outcome& for_waiting);

  [[nodiscard]] const std::deque<Parcel>& waiting() const { return waiting_; }
  [[nodiscard]] std::size_t in_flight() const { return taken_.size() - held_; }
  [[nodiscard]] bool empty() const { return taken_.size() == 0 && waiting_.empty(); }
  [[nodiscard]] bool may_send() const { return !waiting_.empty() && in_flight() < limit_; }
  std::vector<Receipt> take_receipts();

 private:
  struct Taken {
    Parcel parcel{};
    bool is_held = false;
    bool is_sent = true;
  };

  void answer_alone(const Taken& taken, Outcome outcome);
  [[nodiscard]] std::vector<Ticket> tickets_taken() const;

  std::string broker_;
  detail::RouteNames routes_;
  std::deque<Parcel> waiting_;
  detail::NodeTable<Taken> taken_;
  std::size_t held_ = 0;
  /// Grows again with each answer once no suspect is left, so that a run of bad messages does not
  /// send the whole window again for each of them.
  std::size_t limit_ = std::numeric_limits<int>::max();
  std::size_t suspects_ = 0;
  std::vector<Receipt> receipts_;
};

}  // namespace postrider::net
