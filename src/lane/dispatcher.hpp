#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <vector>

#include <postrider/destination.hpp>
#include <postrider/transport.hpp>

#include "base/instant.hpp"
#include "lane/flights.hpp"
#include "lane/judge.hpp"
#include "lane/routes.hpp"
#include "lane/runs.hpp"

namespace postrider::detail {

/// Decides which messages go out when. Those of routes that are well go in the order of their
/// offering. Each watched route has a queue of its own, and takes turns with them.
class Dispatcher {
 public:
  struct Departure {
    Ticket ticket = 0;
    Seq seq = 0;
    std::size_t followers = 0;
  };
  struct Landing {
    Seq seq = 0;
    Verdict verdict = Verdict::delivered;
    bool run_goes_on = false;  ///< the next of its key is in flight, and must not be offered
  };

  Dispatcher(const Destination& destination, Window& window, Routes& routes)
      : routes_(routes),
        runs_(destination, window, routes),
        flights_(destination, routes),
        judge_(destination, routes, flights_) {}

  /// `is_backlog` says that it was read with many others.
  void offer(Offer offer, bool is_backlog, Instant now);
  /// Gives up a message that is queued. Returns false for any other, such as one in flight.
  bool forget(Seq seq, RouteState& route);

  /// Whether `depart` may give any.
  [[nodiscard]] bool may_depart(Instant now) const;
  std::vector<Departure> depart(Instant now);
  /// Nothing for a ticket that is not the first of a run in flight. One that `is_dropped` counts as
  /// delivered, but ends its run.
  std::optional<Landing> judge(const Receipt& receipt, bool is_dropped, Instant now);
  /// Takes back all that is in flight, blaming nobody.
  void recall(Instant now);

  /// Lets each watched route that has something to send take its turns. Returns whether any has.
  bool list_routes(Instant now);
  /// When `depart` or an overdue flight may next need a look, apart from the watched routes.
  [[nodiscard]] Instant next_event_at(Instant now) const;

  Flights& flights() { return flights_; }
  [[nodiscard]] const Flights& flights() const { return flights_; }

 private:
  enum class Turn : std::uint8_t { none, usual, probe, fresh_probe };

  [[nodiscard]] SendQueue::Admission admission(const RouteState& keeper) const;
  /// Whether another queue has new messages that could go.
  [[nodiscard]] bool others_wait(const RouteState& keeper) const;
  [[nodiscard]] Turn turn_of(const RouteState& keeper, Instant now) const;
  bool list(RouteState& route, Instant now);
  bool send_from(RouteState& keeper, Instant now, bool is_probe = false);
  bool send_from_listed(Instant now, bool is_probe = false);
  void probe_destination(Instant now);
  bool make_way_for_suspect(Instant now);
  void launch(const Offer& offer, bool is_probe, Instant now);

  Routes& routes_;
  Runs runs_;
  Flights flights_;
  Judge judge_;
  std::deque<RouteState*> listed_;
  std::vector<Departure> departures_;
  std::uint64_t offers_ = 0;
  bool listed_probe_next_ = false;

  Ticket suspect_ticket_ = 0;
  std::optional<Instant> suspect_leaves_by_;
};

}  // namespace postrider::detail
