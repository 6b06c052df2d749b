#include "lane/flights.hpp"

#include <algorithm>
#include <iterator>

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;

constexpr int times_the_usual_latency = 8;
constexpr Duration patience_without_comparison = 500ms;
/// If no other route has had a delivery for so long, a slow one's latency is the usual one.
constexpr Duration comparison_lasts = 10s;

}  // namespace

bool Flights::has_room() const {
  return flights_.size() < capacity_.usual + std::min(slow_, capacity_.spare);
}

// Beyond the usual capacity, slow routes get one flight each. Otherwise a destination that slows
// down as a whole would be sent more and more at once.
bool Flights::has_room_for(const RouteState& route) const {
  if (!route.is_slow()) return has_room();
  const std::size_t room = capacity_.spare > 0 ? capacity_.spare : capacity_.usual / 2;
  const std::size_t most = std::clamp<std::size_t>(room, 1, destination_.window / 4);
  return route.in_flight < std::min(route.watch->share, capacity_.usual) &&
         slow_ < (route.in_flight == 0 ? most : std::min(most, capacity_.usual)) &&
         flights_.size() < capacity_.usual + std::min(slow_ + 1, capacity_.spare);
}

bool Flights::has_room_for_suspect() const { return suspects_ <= capacity_.usual / 4; }

Ticket Flights::launch(Flight flight) {
  const Ticket ticket = last_ticket_ + 1;
  last_ticket_ = ticket + flight.followers;
  ++launches_;
  flight.was_alone = flights_.empty();
  flight.sent_by = ticket;
  enter(ticket, flight);
  return ticket;
}

void Flights::hand_on(Flight landed, Ticket ticket, Seq next, Instant now) {
  landed.offer.seq = next;
  enter(ticket + 1, {.offer = landed.offer,
                     .sent_at = now,
                     .followers = landed.followers - 1,
                     .has_followed = true,
                     .sent_by = last_ticket_});
}

void Flights::enter(Ticket ticket, const Flight& flight) {
  RouteState& route = *flight.offer.route;
  ++route.in_flight;
  if (route.is_slow()) ++slow_;
  if (flight.offer.rank == Offer::Rank::suspect) ++suspects_;
  flights_.emplace_hint(flights_.end(), ticket, flight);
}

const Flight* Flights::cut_before(Ticket ticket) {
  const auto behind = flights_.lower_bound(ticket);
  if (behind == flights_.begin()) return nullptr;
  auto& [first, run] = *std::prev(behind);
  if (ticket > first + run.followers) return nullptr;
  run.followers = ticket - first - 1;
  return &run;
}

std::optional<Flight> Flights::land(Ticket ticket, bool is_delivered, Instant now) {
  const bool is_oldest = !flights_.empty() && flights_.begin()->first == ticket;
  const auto found = is_oldest ? flights_.begin() : flights_.find(ticket);
  if (found == flights_.end()) return std::nullopt;
  Flight flight = found->second;
  if (is_oldest) oldest_answered_at_ = now;
  flights_.erase(found);
  flight.was_alone = flight.was_alone && ticket == last_ticket_;

  RouteState& route = *flight.offer.route;
  --route.in_flight;
  route.used_at = now;
  if (route.is_slow()) --slow_;
  if (flight.offer.rank == Offer::Rank::suspect) --suspects_;
  if (is_delivered) {
    highest_delivered_ = std::max(highest_delivered_, ticket);
    route.highest_delivered = std::max(route.highest_delivered, ticket);
    // A follower's wait began at no known time.
    if (!flight.has_followed) note_delivery(route, now - flight.sent_at, now);
  }
  return flight;
}

void Flights::note_delivery(RouteState& route, Instant::duration took, Instant now) {
  if (!route.is_slow()) prompt_delivery_at_ = now;
  // A route may be slow without having been found so, and must not become the measure of it.
  if (!route.is_slow() || now - comparison_lasts > prompt_delivery_at_)
    usual_latency_ += (std::min(took, patience() / 2) - usual_latency_) / 8;
  if (!route.is_slow()) return;
  if (took < patience()) {
    slow_ -= route.in_flight;
    route.watch->share = 0;
  } else {
    route.watch->share = std::min(route.watch->share + 1, capacity_.usual);
  }
}

// A broker that takes thousands at once answers them in bursts.
Instant::duration Flights::patience() const {
  const Duration least = 50ms + Duration(std::min(capacity_.usual, destination_.window) / 20);
  return std::max<Instant::duration>(least, usual_latency_ * times_the_usual_latency);
}

void Flights::find_slow_routes(Instant now) {
  // A route that has taken most of a small capacity leaves no room for another to overtake it.
  const bool is_blocked = !has_room() && capacity_.usual <= destination_.window / 8;
  const std::size_t too_many =
      std::min(std::max<std::size_t>(capacity_.usual / 8, 2), capacity_.usual);
  for (const auto& [ticket, flight] : flights_) {
    if (now < flight.sent_at + patience()) {
      if (flight.has_followed) continue;
      break;
    }
    RouteState& route = *flight.offer.route;
    if (route.is_slow() || route.highest_delivered > flight.sent_by) continue;
    if (highest_delivered_ > flight.sent_by ||
        (is_blocked && route.in_flight >= too_many &&
         now >= flight.sent_at + patience_without_comparison)) {
      slow_down(route, 2);
    }
  }
}

void Flights::slow_down(RouteState& route, std::size_t share) {
  if (&route == &routes_.whole() || !routes_.try_to_watch(route)) return;
  if (!route.is_slow()) slow_ += route.in_flight;
  route.watch->share = share;
}

Instant Flights::deadline() const {
  if (flights_.empty()) return Instant::max();
  // A transport may work through its messages in turn, so the clock starts when one is the oldest.
  return std::max(flights_.begin()->second.sent_at, oldest_answered_at_) +
         destination_.send_timeout;
}

}  // namespace postrider::detail
