#include "lane/lane.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration checkpoint_interval = 100ms;
/// Many lanes of one source write mere progress more rarely, or that would be most of its work.
constexpr Duration progress_interval_for_each_lane = 50ms;
constexpr Duration longest_progress_interval = 1s;
/// The watched routes are gone through so often: sooner while something happens, and more rarely
/// where they are very many.
constexpr Duration brisk_tending = 10ms;
constexpr Duration calm_tending = 100ms;
constexpr std::chrono::microseconds pause_for_each_watched_route{10};
constexpr std::size_t most_behind_a_slow_message = 8;

Offer::Past past_of(const Window::Entry& entry) {
  if (entry.error.empty()) return Offer::Past::untried;
  if (!entry.unanswered) return Offer::Past::answered;
  return entry.attempts > 0 ? Offer::Past::paid_for_silence : Offer::Past::silence;
}

Offer::Rank rank_of(const Window::Entry& entry, Offer::Rank if_untried) {
  const Offer::Past past = past_of(entry);
  if (past == Offer::Past::paid_for_silence) return Offer::Rank::suspect;
  if (past != Offer::Past::untried) return Offer::Rank::retry;
  return entry.home == Window::Home::source ? Offer::Rank::fresh
                                            : std::max(if_untried, Offer::Rank::recalled);
}

}  // namespace

Lane::Lane(const Destination& destination, Random::result_type seed)
    : destination_(destination), random_(seed), routes_(destination, random_()) {}

void Lane::on_routes(const StoredRoutes& stored, Instant now) {
  on_backlogs(stored.backlogs);
  reports_.on_stored(stored.sick, now);
}

void Lane::on_backlogs(std::span<const Backlog> backlogs) {
  backlogs_.on_stored(backlogs);
  has_had_events_ = true;
}

std::size_t Lane::on_withdrawn(std::span<const Seq> seqs, Instant now) {
  std::size_t count = 0;
  for (const Seq seq : seqs) {
    if (!window_.has(seq)) continue;
    if (!window_.finish_waiting(seq)) {
      if (!dispatcher_.forget(seq, routes_.of(*window_.at(seq).message))) continue;
      offer(window_.finish(seq), now);
    }
    unsaved_ = true;
    ++count;
  }
  return count;
}

std::vector<Parcel> Lane::take_parcels(Instant now) {
  std::vector<Parcel> parcels;
  if (stop_deadline_) return parcels;
  const std::vector<Dispatcher::Departure> departures = dispatcher_.depart(now);
  parcels.reserve(departures.size());
  for (const auto& [ticket, seq, followers] : departures) {
    const Window::Entry* entry = &window_.at(seq);
    for (std::size_t at = 0; at <= followers; ++at, entry = entry->next) {
      parcels.push_back({.ticket = ticket + at,
                         .message = entry->message,
                         .attempt = entry->attempts + 1,
                         .replays = entry->replays,
                         .follows = at > 0});
    }
  }
  return parcels;
}

std::optional<Ticket> Lane::overdue(Instant now) const {
  const Flights& flights = dispatcher_.flights();
  if (now < flights.deadline()) return std::nullopt;
  return flights.all().begin()->first;
}

std::optional<Settlement> Lane::on_receipt(const Receipt& receipt, Instant now) {
  const Outcome& outcome = receipt.outcome;
  const bool is_dropped =
      outcome.kind == Outcome::Kind::unroutable && destination_.unroutable == Unroutable::drop;
  const auto landing = dispatcher_.judge(receipt, is_dropped, now);
  if (!landing) return std::nullopt;
  has_had_events_ = true;
  const auto [seq, verdict, run_goes_on] = *landing;
  if (verdict == Verdict::unsent) return std::nullopt;
  if (verdict == Verdict::excused || verdict == Verdict::waits) {
    // Silence that cost nothing must not pass for silence that did.
    const Window::Entry& entry = window_.at(seq);
    window_.note_failure(
        seq, outcome.reason.empty() ? "no reason given" : storable_error(outcome.reason),
        is_like_silence(outcome) && (entry.attempts == 0 || entry.unanswered));
    if (verdict == Verdict::waits) put_off(seq, now);
    return std::nullopt;
  }

  unsaved_ = true;
  Settlement settlement = attempt_of(seq, outcome, now);
  if (verdict == Verdict::pays) {
    settlement.as = charge(seq, outcome, now);
    return settlement;
  }
  settlement.as = is_dropped ? Settled::dropped : Settled::delivered;
  if (is_dropped) {
    unsaved_drops_.push_back(seq);
  } else {
    ++unsaved_deliveries_;
  }
  last_delivery_at_ = now;
  const std::optional<Seq> next = window_.finish(seq);
  if (!run_goes_on) offer(next, now);
  return settlement;
}

Settlement Lane::attempt_of(Seq seq, const Outcome& outcome, Instant now) const {
  const Window::Entry& entry = window_.at(seq);
  return {.message = entry.message,
          .attempt = entry.attempts + 1,
          .age = now - entry.waiting_since,
          .outcome = outcome,
          .seq = seq};
}

Settled Lane::charge(Seq seq, const Outcome& outcome, Instant now) {
  window_.note_failure(seq, storable_error(outcome.reason), is_like_silence(outcome));
  Parking parking = window_.parking_of(seq, ParkedState::dead);
  ++parking.attempts;
  if (outcome.kind != Outcome::Kind::rejected && parking.attempts < destination_.max_attempts) {
    const Backoff backoff{destination_.min_backoff, destination_.max_backoff};
    parking.state = ParkedState::retrying;
    parking.due_in = std::max(backoff.after(parking.attempts, random_),
                              std::min(outcome.retry_after, destination_.max_backoff));
    window_.park_with_key(std::move(parking));
    return Settled::retrying;
  }
  if (destination_.on_dead == OnDead::hold) {
    window_.park_with_key(std::move(parking));
  } else {
    offer(window_.park_alone(std::move(parking)), now);
  }
  return Settled::dead;
}

// It has no count of its failures to back off by, so its age serves.
void Lane::put_off(Seq seq, Instant now) {
  Parking parking = window_.parking_of(seq, ParkedState::retrying);
  const Duration by_age = floor<Duration>(now - window_.at(seq).waiting_since) / 4;
  parking.due_in = std::min(std::max(by_age, destination_.min_backoff), destination_.max_backoff);
  window_.park_with_key(std::move(parking));
}

void Lane::offer(std::optional<Seq> seq, Instant now, Offer::Rank if_untried, bool is_backlog) {
  while (seq) {
    const Window::Entry& entry = window_.at(*seq);
    RouteState& route = routes_.of(*entry.message);
    const auto leaver = entry.message->key ? backlogs_.hold_back(*seq, route) : std::nullopt;
    if (!leaver) {
      dispatcher_.offer({*seq, rank_of(entry, if_untried), past_of(entry), &route}, is_backlog,
                        now);
      return;
    }
    seq = park(*leaver);
  }
}

std::optional<Seq> Lane::park(const Backlogs::Leaver& leaver) {
  Parking parking = window_.parking_of(
      leaver.seq, leaver.is_set_aside ? ParkedState::set_aside : ParkedState::retrying);
  parking.route = leaver.route;
  if (leaver.is_set_aside) return window_.park_alone(std::move(parking));
  window_.park_with_key(std::move(parking));
  return std::nullopt;
}

Lane::Action Lane::next_action(Instant now) {
  if (stop_deadline_ && (dispatcher_.flights().all().empty() || now >= *stop_deadline_)) {
    reports_.update(has_messages(), now);
    return has_news() ? Action(save(now)) : Stopped{};
  }
  if (!stop_deadline_ && now >= tend_at(now) && tend(now)) return Wait{now};
  Instant next = std::min(dispatcher_.next_event_at(now), stop_deadline_.value_or(tend_at(now)));
  if (has_news()) {
    const Instant save_at = save_at_ + (has_more_than_progress() ? Duration() : progress_delay_);
    if (now >= save_at) return save(now);
    next = std::min(next, save_at);
  }
  return stop_deadline_ ? Wait{next} : next_read(now, next);
}

Lane::Action Lane::next_read(Instant now, Instant next) {
  const auto due = [&](Instant instant) {
    if (instant > now) next = std::min(next, instant);
    return instant <= now;
  };
  const auto room = plan_.room_for_source();
  if (!room) {
    const RouteWatch& whole = *routes_.whole().watch;
    auto keys = hot_keys_.in_the_way({share_of(destination_, 2), share_of(destination_, 64),
                                      last_delivery_at_, whole.queue.has_new()},
                                     now);
    if (!keys.empty() && !whole.health.has_outage()) return LookPast{std::move(keys)};
    return Wait{std::min(next, hot_keys_.next_look_at())};
  }
  hot_keys_.note_room();

  if (due(parked_read_at(now)))
    return window_.unsaved_changes() > 0 ? Action(save(now)) : parked_request(now);
  if (!due(plan_.source_due_at())) return Wait{next};
  if (window_.unsaved_changes() >= destination_.window) return save(now);
  if (auto keys = hot_keys_.to_look_past(); !keys.empty()) return LookPast{std::move(keys)};
  return Read{plan_.source_request(*room)};
}

bool Lane::has_due_rows(Instant now) const {
  return window_.line_ran_out() || now >= plan_.parked_due_at();
}

Instant Lane::parked_read_at(Instant now) const {
  if (!plan_.room_for_parked()) return Instant::max();
  if (!has_due_rows(now) && !backlogs_.wants_read()) return plan_.parked_due_at();
  const std::size_t outstanding =
      routes_.whole().watch->queue.size() + dispatcher_.flights().prompt();
  return plan_.parked_turn_at(outstanding, now);
}

ParkedRequest Lane::parked_request(Instant now) {
  ParkedRequest request = plan_.request(*plan_.room_for_parked(), now);
  backlog_went_last_ = backlogs_.wants_read() && !(has_due_rows(now) && backlog_went_last_);
  if (backlog_went_last_) backlogs_.complete(request, now);
  return request;
}

bool Lane::is_crowded(Instant now) const {
  const bool wants_parked = now >= plan_.parked_due_at() || backlogs_.wants_read();
  return !plan_.room_for_source() || (wants_parked && !plan_.room_for_parked());
}

Instant Lane::tend_at(Instant now) const {
  const Flights& flights = dispatcher_.flights();
  const RouteWatch& whole = *routes_.whole().watch;
  const bool may_find_slow_route =
      routes_.are_several() && flights.prompt() > 0 && (!flights.has_room() || is_crowded(now));
  const bool is_calm = routes_.watched().size() == 1 && whole.health.reason().empty() &&
                       whole.queue.doubtful() == 0 && !whole.has_backlog() && !whole.report &&
                       reports_.outage().empty();
  if (is_calm && !may_find_slow_route && !routes_.are_untidy()) return Instant::max();
  const auto pause = std::ssize(routes_.watched()) * pause_for_each_watched_route;
  return tended_at_ + (has_had_events_ || may_find_slow_route ? brisk_tending : calm_tending) +
         pause;
}

// Returns whether there may be more to send.
bool Lane::tend(Instant now) {
  tended_at_ = now;
  Flights& flights = dispatcher_.flights();
  const bool is_crowded = this->is_crowded(now);
  if (routes_.are_several() && (is_crowded || !flights.has_room())) flights.find_slow_routes(now);
  reports_.update(has_messages(), now);

  const std::vector<Backlogs::Leaver> leavers =
      backlogs_.choose_leavers({is_crowded, plan_.rows_that_fit()}, now);
  for (const Backlogs::Leaver& leaver : leavers) offer(park(leaver), now);
  if (is_crowded && flights.prompt() < flights.all().size() && !window_.has_just_one_key()) {
    for (const auto& [ticket, flight] : flights.all()) {
      const auto& key = window_.at(flight.offer.seq).message->key;
      if (key && flight.offer.route->is_slow()) window_.spill(*key, most_behind_a_slow_message);
    }
  }
  has_had_events_ = !leavers.empty();

  routes_.tidy(now);
  backlogs_.plan_reads(now);
  dispatcher_.list_routes(now);
  return dispatcher_.may_depart(now);
}

bool Lane::has_messages() const { return window_.used().rows > 0 || !backlogs_.are_idle(); }

bool Lane::has_news() const { return unsaved_ || has_more_than_progress(); }

bool Lane::has_more_than_progress() const {
  return window_.unsaved_changes() > 0 || reports_.has_news() || reports_.outage() != saved_outage_;
}

bool Lane::idle() const {
  const auto is_settled = [](const RouteState* route) {
    return !route->watch->report || route->watch->health.has_outage();
  };
  return !has_messages() && !has_news() && plan_.has_caught_up() &&
         std::ranges::all_of(routes_.watched(), is_settled);
}

Checkpoint Lane::save(Instant now) {
  if (window_.unsaved_changes() > 0) plan_.wake_parked();
  Checkpoint checkpoint{.delivered = std::exchange(unsaved_deliveries_, 0),
                        .dropped = std::exchange(unsaved_drops_, {}),
                        .unsettled = window_.seqs_from_source()};
  window_.save_changes(checkpoint);
  reports_.move_to(checkpoint);
  saved_outage_ = checkpoint.outage;
  unsaved_ = false;
  save_at_ = now + checkpoint_interval;
  return checkpoint;
}

// Each checkpoint repeats every gap, so many gaps mean fewer checkpoints.
std::optional<ParkedRequest> Lane::on_saved(std::size_t gaps, Instant now) {
  save_at_ += checkpoint_interval * static_cast<int>(std::min<std::size_t>(gaps / 1000, 50));
  if (stop_deadline_ || window_.unsaved_changes() > 0 || now < parked_read_at(now)) return {};
  return parked_request(now);
}

std::vector<Settlement> Lane::on_read(const SourceRows& batch, Instant now, bool bell_is_armed) {
  if (batch.is_put_off && batch.rows.empty() && !batch.has_moved) {
    plan_.wait_for_source(now);
    return {};
  }
  std::vector<Settlement> deaths;
  if (batch.has_moved) unsaved_ = true;
  const bool is_backlog = batch.cut_short || !plan_.has_caught_up();
  for (const SourceRow& row : batch.rows) {
    if (row.kind != SourceRow::Kind::ready) unsaved_ = true;
    if (!window_.add(row, now)) continue;
    if (row.flaw.empty()) {
      offer(row.seq, now, Offer::Rank::fresh, is_backlog);
    } else {
      const Outcome refusal{Outcome::Kind::rejected, std::string(row.flaw)};
      Settlement& death = deaths.emplace_back(attempt_of(row.seq, refusal, now));
      death.as = charge(row.seq, refusal, now);
    }
  }
  has_had_events_ = has_had_events_ || !batch.rows.empty();
  const auto lanes = static_cast<int>(batch.lanes_reading);
  progress_delay_ = std::clamp(lanes * progress_interval_for_each_lane, checkpoint_interval,
                               longest_progress_interval) -
                    checkpoint_interval;
  if (batch.wants_checkpoint) save_at_ = now - progress_delay_;
  hot_keys_.on_source_read();
  plan_.on_source_read(batch, has_news(), bell_is_armed, now);
  return deaths;
}

void Lane::on_looked_past(const LookPast& look, bool others_wait, Instant now) {
  if (others_wait) {
    hot_keys_.on_others_waiting(look.keys);
  } else {
    plan_.put_off_source(now);
  }
}

void Lane::on_parked(const ParkedRequest& request, const ParkedRows& batch, Instant now) {
  const bool is_of_backlogs = !request.backlogs.empty();
  backlogs_.on_read(request, batch);
  // Those that were set aside come last, to go ahead of the lines that their keys have here.
  for (const bool set_aside : {false, true}) {
    for (const ParkedMessage& row : batch.rows) {
      if ((row.state == ParkedState::set_aside) == set_aside && window_.add(row, now))
        offer(row.seq, now, is_of_backlogs ? Offer::Rank::skipped : Offer::Rank::recalled);
    }
  }
  has_had_events_ = has_had_events_ || !batch.rows.empty();
  if (!is_of_backlogs) hot_keys_.on_due_read();
  plan_.on_parked_read(request, batch, now);
}

void Lane::look_at_parked(Instant now) {
  plan_.wake_parked();
  for (RouteState* const route : routes_.watched()) {
    route->watch->health.probe_by(now);
    route->watch->has_been_probed = false;
  }
}

void Lane::stop_by(Instant deadline) {
  stop_deadline_ = std::min(stop_deadline_.value_or(deadline), deadline);
}

}  // namespace postrider::detail
