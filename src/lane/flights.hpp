#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>

#include <postrider/destination.hpp>

#include "base/instant.hpp"
#include "lane/routes.hpp"

namespace postrider::detail {

/// A transport's `capacity`, `spare_capacity` and `run_capacity`.
struct Capacity {
  std::size_t usual = 1;
  std::size_t spare = 0;
  std::size_t runs = 0;
};

struct Flight {
  Offer offer{};
  Instant sent_at{};
  bool is_probe = false;
  /// Since the last failure, another message has been delivered: one that can speak for its route,
  /// and one of any route.
  bool follows_delivery = false;
  bool follows_any_delivery = false;
  bool was_alone = false;  ///< for one that has landed: all the time

  std::size_t followers = 0;  ///< they have the next tickets
  bool has_followed = false;  ///< it was sent as one of those
  /// A message with a higher ticket has surely gone out after it. For one that has followed, this
  /// is above its own, since the transport may have kept it back until the one before was answered.
  Ticket sent_by = 0;
};

/// The messages that are sent and not answered, and how the transport's capacity is shared. A run
/// is one flight, that of its first message.
///
/// A route is *slow* once a message of it lingers while later ones of other routes are delivered.
/// Its flights then take spare capacity, and it has a share of that, which grows as it answers.
class Flights {
 public:
  Flights(const Destination& destination, Routes& routes)
      : destination_(destination), routes_(routes) {}

  void set_capacity(Capacity capacity) { capacity_ = capacity; }
  [[nodiscard]] Capacity capacity() const { return capacity_; }
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] bool has_room_for(const RouteState& route) const;
  [[nodiscard]] bool has_room_for_suspect() const;

  Ticket launch(Flight flight);
  /// Nothing for a ticket that is not in flight.
  std::optional<Flight> land(Ticket ticket, bool is_delivered, Instant now);
  /// Puts `next`, the first follower of a flight that has landed as `ticket`, in its place.
  void hand_on(Flight landed, Ticket ticket, Seq next, Instant now);
  /// Gives up the follower that has this ticket, and those behind it. Returns their run, or null.
  const Flight* cut_before(Ticket ticket);

  void find_slow_routes(Instant now);
  void slow_down(RouteState& route, std::size_t share);

  /// When the oldest will have waited too long for its answer.
  [[nodiscard]] Instant deadline() const;
  [[nodiscard]] const std::map<Ticket, Flight>& all() const { return flights_; }
  [[nodiscard]] Ticket last_ticket() const { return last_ticket_; }
  [[nodiscard]] std::uint64_t launches() const { return launches_; }
  /// Those of routes that are not slow.
  [[nodiscard]] std::size_t prompt() const { return flights_.size() - slow_; }

 private:
  void enter(Ticket ticket, const Flight& flight);
  [[nodiscard]] Instant::duration patience() const;
  void note_delivery(RouteState& route, Instant::duration took, Instant now);

  const Destination& destination_;
  Routes& routes_;
  Capacity capacity_;
  std::map<Ticket, Flight> flights_;
  Ticket last_ticket_ = 0;
  std::uint64_t launches_ = 0;
  Ticket highest_delivered_ = 0;
  std::size_t slow_ = 0;
  std::size_t suspects_ = 0;
  Instant oldest_answered_at_;
  Instant::duration usual_latency_{};
  Instant prompt_delivery_at_ = Instant::min();
};

}  // namespace postrider::detail
