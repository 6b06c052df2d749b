#include "lane/dispatcher.hpp"

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

namespace postrider::detail {
namespace {

/// How long other messages wait before a suspect is sent alone, and again after it.
constexpr Duration room_for_suspect{250};
constexpr std::size_t most_probes_of_a_route = 2;
constexpr std::ptrdiff_t most_routes_looked_at = 64;

bool has_new_message(const RouteState* route) { return route->watch->queue.has_new(); }

}  // namespace

void Dispatcher::offer(Offer offer, bool is_backlog, Instant now) {
  offer.number = ++offers_;
  ++offer.route->offers;
  RouteState& keeper = routes_.keeper_of(*offer.route);
  if (is_backlog) keeper.watch->health.earn_fresh_probe(now);
  keeper.watch->queue.push(offer);
  list(keeper, now);
}

bool Dispatcher::forget(Seq seq, RouteState& route) {
  const bool is_found =
      (route.watch && route.watch->queue.remove(seq)) || routes_.whole().watch->queue.remove(seq);
  if (is_found) --route.offers;
  return is_found;
}

SendQueue::Admission Dispatcher::admission(const RouteState& keeper) const {
  const bool is_whole = &keeper == &routes_.whole();
  return {.retries = keeper.watch->health.takes_retries(),
          .suspects = flights_.has_room_for_suspect() && !(is_whole && judge_.silence_spreads())};
}

bool Dispatcher::others_wait(const RouteState& keeper) const {
  const auto waits = [&](const RouteState* route) {
    return route != &keeper && has_new_message(route) && !route->is_slow() &&
           !route->watch->health.has_outage();
  };
  return waits(&routes_.whole()) ||
         std::ranges::any_of(listed_ | std::views::take(most_routes_looked_at), waits);
}

Dispatcher::Turn Dispatcher::turn_of(const RouteState& keeper, Instant now) const {
  const auto& health = keeper.watch->health;
  const auto& queue = keeper.watch->queue;
  if (!health.has_outage() && queue.can_pop(admission(keeper))) return Turn::usual;
  if (&keeper != &routes_.whole() && keeper.in_flight >= most_probes_of_a_route) return Turn::none;
  if (queue.has_new() && now >= health.fresh_probe_at()) return Turn::fresh_probe;
  const bool needs_probe =
      health.takes_retries() ? queue.has(Offer::Rank::returned) : queue.size() > 0;
  return needs_probe && now >= health.probe_at() ? Turn::probe : Turn::none;
}

bool Dispatcher::list(RouteState& route, Instant now) {
  if (&route == &routes_.whole() || !route.watch || route.watch->is_listed) return false;
  if (turn_of(route, now) == Turn::none || (route.is_slow() && !flights_.has_room_for(route)))
    return false;
  route.watch->is_listed = true;
  listed_.push_back(&route);
  return true;
}

bool Dispatcher::list_routes(Instant now) {
  bool has_listed = false;
  for (RouteState* const route : routes_.watched()) has_listed = list(*route, now) || has_listed;
  return has_listed;
}

bool Dispatcher::may_depart(Instant now) const {
  const RouteWatch& whole = *routes_.whole().watch;
  if (!listed_.empty() &&
      (!whole.health.has_outage() || now >= whole.health.probe_at() ||
       (now >= whole.health.fresh_probe_at() && std::ranges::any_of(listed_, has_new_message)))) {
    return true;
  }
  return flights_.has_room() &&
         (turn_of(routes_.whole(), now) != Turn::none ||
          (whole.queue.has(Offer::Rank::suspect) && whole.health.takes_retries()));
}

std::vector<Dispatcher::Departure> Dispatcher::depart(Instant now) {
  if (routes_.whole().watch->health.has_outage()) {
    probe_destination(now);
  } else if (!make_way_for_suspect(now)) {
    // Which of the two is first alternates, since often there is room for just one.
    for (int idle_turns = 0; idle_turns < 2;) {
      const bool has_sent = flights_.launches() % 2 == static_cast<std::uint64_t>(idle_turns)
                                ? send_from(routes_.whole(), now)
                                : send_from_listed(now);
      idle_turns = has_sent ? 0 : idle_turns + 1;
    }
  }
  return std::exchange(departures_, {});
}

// A watched route's message serves as well, and is all there is if every route is watched.
void Dispatcher::probe_destination(Instant now) {
  Health& health = routes_.whole().watch->health;
  const auto from_listed = [&] {
    if (now < health.probe_at() || !send_from_listed(now, true)) return false;
    health.note_probe(now);
    listed_probe_next_ = false;
    return true;
  };
  if (listed_probe_next_ && from_listed()) return;
  if (send_from(routes_.whole(), now)) {
    listed_probe_next_ = true;
    return;
  }
  if (from_listed() || now < health.fresh_probe_at()) return;
  const auto with_new = std::ranges::find_if(listed_, has_new_message);
  if (with_new == listed_.end()) return;
  std::rotate(listed_.begin(), with_new, std::next(with_new));
  if (send_from_listed(now, true)) health.note_fresh_probe(now);
}

bool Dispatcher::send_from(RouteState& keeper, Instant now, bool is_probe) {
  RouteWatch& watch = *keeper.watch;
  while (flights_.has_room_for(keeper)) {
    const Turn turn = turn_of(keeper, now);
    if (turn == Turn::none) break;
    SendQueue::Admission admitted = admission(keeper);
    admitted.others_wait = watch.queue.doubtful_ones_fail() && others_wait(keeper);
    const bool takes_newest = turn == Turn::fresh_probe || (is_probe && watch.queue.has_new());
    // Returned ones go only as probes, so one that hangs the destination must not take each turn.
    const bool takes_turns =
        turn == Turn::probe || (is_probe && watch.queue.has(Offer::Rank::returned));
    const std::optional<Offer> offer = takes_newest  ? watch.queue.pop_newest()
                                       : takes_turns ? watch.queue.pop_probe()
                                                     : watch.queue.pop(admitted);
    if (!offer) break;
    watch.probe_read_at = {};
    // Its route may have fallen sick since it was offered.
    if (RouteState& route = *offer->route;
        &route != &keeper && route.watch &&
        (route.is_slow() || !route.watch->health.takes_retries())) {
      route.watch->queue.push(*offer);
      list(route, now);
      continue;
    }
    if (turn == Turn::probe) watch.health.note_probe(now);
    if (turn == Turn::fresh_probe) watch.health.note_fresh_probe(now);
    if (takes_newest) watch.fresh_probe_sent_at = now;
    launch(*offer, is_probe || turn != Turn::usual, now);
    return true;
  }
  return false;
}

bool Dispatcher::send_from_listed(Instant now, bool is_probe) {
  for (std::size_t left = listed_.size(); left > 0; --left) {
    RouteState& route = *listed_.front();
    if (!route.is_slow() && !flights_.has_room()) return false;  // it keeps its turn
    listed_.pop_front();
    route.watch->is_listed = false;
    const bool has_sent = send_from(route, now, is_probe);
    list(route, now);
    if (has_sent) return true;
    // It has let new messages go first, which may be those of routes that are well.
    if (route.watch->is_listed && has_new_message(&routes_.whole())) return false;
  }
  return false;
}

bool Dispatcher::make_way_for_suspect(Instant now) {
  const auto& in_flight = flights_.all();
  if (const auto suspect = in_flight.find(suspect_ticket_); suspect != in_flight.end())
    return now < suspect->second.sent_at + room_for_suspect;
  RouteWatch& whole = *routes_.whole().watch;
  if (!judge_.silence_spreads() || !whole.queue.has(Offer::Rank::suspect) ||
      !whole.health.takes_retries()) {
    suspect_leaves_by_.reset();
    return false;
  }
  if (!suspect_leaves_by_) suspect_leaves_by_ = now + room_for_suspect;
  if (in_flight.empty() || (now >= *suspect_leaves_by_ && flights_.has_room())) {
    launch(whole.queue.pop(Offer::Rank::suspect), false, now);
    suspect_ticket_ = flights_.last_ticket();
    suspect_leaves_by_.reset();
  }
  return true;
}

void Dispatcher::launch(const Offer& offer, bool is_probe, Instant now) {
  const RouteState& route = *offer.route;
  Flight flight{.offer = offer, .sent_at = now, .is_probe = is_probe};
  flight.follows_any_delivery = !is_probe && routes_.whole().watch->health.has_worked_since();
  flight.follows_delivery = routes_.speak_for_themselves() ? !is_probe && route.has_worked_since()
                                                           : flight.follows_any_delivery;
  if (!is_probe) flight.followers = runs_.begin(offer, flights_.capacity().runs);
  departures_.push_back({flights_.launch(flight), offer.seq, flight.followers});
}

std::optional<Dispatcher::Landing> Dispatcher::judge(const Receipt& receipt, bool is_dropped,
                                                     Instant now) {
  static const Outcome dealt_with{Outcome::Kind::delivered};
  const Ticket ticket = receipt.ticket;
  const Outcome& outcome = is_dropped ? dealt_with : receipt.outcome;
  const bool is_done = outcome.kind == Outcome::Kind::delivered;
  const auto flight = flights_.land(ticket, is_done, now);
  if (!flight) {
    // A follower that is answered early goes again, once it is the first.
    if (const Flight* const run = flights_.cut_before(ticket))
      runs_.cut(run->offer.seq, run->followers);
    return std::nullopt;
  }
  const Seq seq = flight->offer.seq;
  const Verdict verdict = judge_.weigh(*flight, is_done ? ticket : flight->sent_by, outcome, now);
  const bool run_goes_on = flight->followers > 0 && is_done && !is_dropped;
  RouteState& route = *flight->offer.route;
  if (is_done) runs_.note_delivery();
  if (run_goes_on) {
    flights_.hand_on(*flight, ticket, runs_.next_of(seq), now);
  } else {
    if (flight->followers > 0) runs_.cut(seq);
    if (verdict != Verdict::excused && verdict != Verdict::unsent) --route.offers;
  }
  list(route, now);
  return Landing{seq, verdict, run_goes_on};
}

void Dispatcher::recall(Instant now) {
  while (!flights_.all().empty()) {
    const Flight flight = *flights_.land(flights_.all().begin()->first, false, now);
    judge_.note_failed_probe(flight);
    if (flight.followers > 0) runs_.cut(flight.offer.seq);
    const Offer& offer = flight.offer;
    RouteState& keeper = routes_.keeper_of(*offer.route);
    keeper.watch->queue.push(offer);
    list(keeper, now);
  }
}

Instant Dispatcher::next_event_at(Instant now) const {
  Instant next = flights_.deadline();
  const auto consider = [&](Instant instant) {
    if (instant > now) next = std::min(next, instant);
  };
  const RouteWatch& whole = *routes_.whole().watch;
  if (whole.queue.size() > 0 || !listed_.empty()) {
    consider(whole.health.probe_at());
    consider(whole.health.fresh_probe_at());
  }
  if (suspect_leaves_by_) consider(*suspect_leaves_by_);
  if (const auto suspect = flights_.all().find(suspect_ticket_); suspect != flights_.all().end())
    consider(suspect->second.sent_at + room_for_suspect);
  return next;
}

}  // namespace postrider::detail
