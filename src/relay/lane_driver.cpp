#include "relay/lane_driver.hpp"

#include <algorithm>
#include <utility>

#include <postrider/errors.hpp>

#include "ledger/troubles.hpp"

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;
using State = LaneHealth::State;

constexpr Backoff database_backoff{.first = 100ms, .most = 5s};
constexpr int failures_until_stuck = 5;

template <class Kind>
bool is(const std::exception& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

}  // namespace

LaneDriver::LaneDriver(Ledger& ledger, SourceAdapter& source, LaneSetup setup)
    : ledger_(ledger),
      source_(source),
      setup_(std::move(setup)),
      keeper_(ledger, source,
              {record_of(setup_.destination, setup_.identity), setup_.lane, setup_.relay,
               LeaseKeeper::time_to_live(setup_.destination), setup_.destination.on_dead}),
      random_(setup_.seed),
      reporter_(setup_.source, setup_.destination.name, setup_.lane, setup_.meter.get(),
                setup_.on_dead_letter),
      watch_(setup_.source, setup_.destination.name, setup_.meter.get()),
      memory_(setup_.memory, {setup_.destination.name, setup_.destination.send_timeout,
                              [this] { mailbox_.wake(); }}) {}

std::optional<Instant> LaneDriver::step(Instant now) try {
  if (may_rest_on(now)) return next_look_at_doorbell(now);
  end_rest(now);
  const std::optional<Instant> next = work(now);
  return next ? std::optional(rest_if_idle(now, *next)) : std::nullopt;
} catch (const std::exception& error) {
  const bool halts = is<IntegrityError>(error) || is<SchemaError>(error) || is<ConfigError>(error);
  if (!halts) return back_off(error, now);
  drop_lane();
  reporter_.halted(error);
  return std::nullopt;
}

std::optional<Instant> LaneDriver::back_off(const std::exception& error, Instant now) {
  has_just_failed_ = true;
  database_failures_ = std::min(database_failures_ + 1, 32);
  keeper_.trouble() = (term_ && term_->writer.is_under_way() ? "progress cannot be saved: " : "") +
                      std::string(error.what());
  reporter_.failed(keeper_.trouble(),
                   database_failures_ >= failures_until_stuck && !is<TransientError>(error));
  if (stopping_) {
    drop_lane();
    return std::nullopt;
  }
  if (term_) {
    term_->has_failed = term_->starts_again = true;
    stop_lane(now, setup_.shutdown_grace);
    memory_.end_reservation(now);
    // Another relay may have the lane by now, and what is still to go out would be out of order.
    if (now >= lease_ends_at_) close_transport();
  }
  // Soon enough to keep the lease, and the candidacy that tells of the trouble.
  heartbeat_at_ =
      now + std::min(database_backoff.after(database_failures_, random_), keeper_.claim().ttl / 2);
  return heartbeat_at_;
}

std::optional<Instant> LaneDriver::work(Instant now) {
  read_mail(now);
  give_way_if_asked(now);
  if (stopping_ && has_just_failed_) drop_lane();
  if (stopping_ && !term_) {
    if (!has_just_failed_) keeper_.withdraw();
    return std::nullopt;
  }
  // First, so that a relay that was frozen past its lease finds out before it sends anything.
  if (now >= heartbeat_at_) heartbeat(now);
  if (!term_ || has_just_failed_) return stopping_ ? now : heartbeat_at_;
  settle_receipts(now);
  if (term_->writer.is_under_way()) {
    save(now);
    return now;
  }

  send(now);
  count_memory(now);
  term_->lane.set_out_of_memory(!term_->is_ending && !memory_.has_room(now));
  const Instant next = perform(term_->lane.next_action(now), now);
  // After trouble a read must work first, or the state would change at every try.
  if (term_ && !term_->has_failed && (keeper_.trouble().empty() || term_->has_read)) report_state();
  return std::min(next, heartbeat_at_);
}

void LaneDriver::report_state() {
  const Lane& lane = term_->lane;
  if (const std::string trouble = term_->reader->trouble(); !trouble.empty()) {
    reporter_.entered(State::source_down, trouble, true);
  } else {
    const State state = lane.outage().empty() ? State::delivering : State::destination_down;
    reporter_.entered(state, lane.outage(), !lane.idle());
  }
}

void LaneDriver::read_mail(Instant now) {
  Mailbox::Mail mail = mailbox_.take();
  stopping_ = stopping_ || mail.stop;
  if (!term_) return;
  if (mail.stop) stop_lane(now, setup_.shutdown_grace);
  if (mail.woken) term_->lane.wake();
  std::ranges::move(mail.receipts, std::back_inserter(receipts_));
  settle_receipts(now);
}

// Those that need the database wait for it, since a receipt that is lost is a message sent again.
void LaneDriver::settle_receipts(Instant now) {
  for (; !receipts_.empty(); receipts_.pop_front()) {
    Outcome& outcome = receipts_.front().outcome;
    if (!outcome.topic.empty() && setup_.destination.unroutable == Unroutable::drop) {
      if (has_just_failed_) return;
      check_topic(outcome);
    }
    settle(receipts_.front(), now);
  }
}

// A topic that has taken a message, and is now said to be missing, was deleted or is unknown to a
// broker that lags. Neither means that nobody wants the message.
void LaneDriver::check_topic(Outcome& outcome) {
  if (outcome.kind == Outcome::Kind::delivered) {
    ledger_.note_topic(keeper_.claim(), outcome.topic);
  } else if (outcome.kind == Outcome::Kind::unroutable &&
             ledger_.has_topic(keeper_.claim(), outcome.topic)) {
    outcome.kind = Outcome::Kind::failed;
    outcome.reason += ". It has taken messages before, so none for it is dropped";
  }
}

void LaneDriver::heartbeat(Instant now) {
  if (term_ && !term_->has_failed) {
    database_failures_ = 0;
    const std::string trouble = term_->reader->trouble();
    keeper_.trouble() = trouble.empty() ? "" : std::string(source_trouble_mark) + trouble;
  }
  setup_.prepare();
  const bool rightful = stand();
  heartbeat_at_ = now + keeper_.heartbeat_interval();
  if (term_) {
    if (!keep_lease(now)) {
      lose_lease(now);
    } else if (!rightful) {
      stop_lane(now, setup_.shutdown_grace);
    }
  } else if (const auto acquired = rightful ? keeper_.acquire() : std::nullopt) {
    begin_lane(*acquired, now);
  } else {
    database_failures_ = 0;
    keeper_.trouble().clear();
    reporter_.entered(State::standby, {}, false);
  }
  lease_ends_at_ = now + keeper_.claim().ttl;
  has_just_failed_ = false;
}

bool LaneDriver::stand() try { return keeper_.stand(); } catch (...) {
  // Each try after an error begins here, and a server that shuts down may wait for its readers.
  if (term_) term_->reader->close(SourceReader::Closing::unreachable);
  throw;
}

bool LaneDriver::keep_lease(Instant now) {
  // A write that failed may yet land, after those that follow it.
  if (term_->has_failed) return keeper_.fence();
  const bool was_guest = keeper_.lease().claim.as_guest;
  if (!keeper_.renew()) return false;
  const std::int64_t changes = keeper_.operator_changes();
  if (std::exchange(term_->operator_changes, changes) != changes) term_->lane.look_at_parked(now);
  if (source_.is_shared() && !keeper_.lease().claim.as_guest) {
    const StoredRoutes routes = ledger_.read_routes(keeper_.lease());
    was_guest ? term_->lane.on_routes(routes, now) : term_->lane.on_backlogs(routes.backlogs);
  }
  if (term_->reader->tend(now) || term_->writer.owes_a_count()) term_->lane.ask_for_checkpoint();
  return true;
}

void LaneDriver::begin_lane(const Acquired& acquired, Instant now) {
  const Lease& lease = acquired.lease;
  const StoredRoutes routes = lease.claim.as_guest ? StoredRoutes() : ledger_.read_routes(lease);
  term_.emplace(ledger_, source_.open(acquired), setup_.destination, random_());
  term_->reader->serve(setup_.destination, [this] { mailbox_.wake(); });
  term_->lane.on_routes(routes, now);
  term_->replay_mark = acquired.replay_mark;
  term_->operator_changes = keeper_.operator_changes();
  term_->writer.begin({});
  has_lease_ = true;
}

void LaneDriver::stop_lane(Instant now, Duration grace) {
  term_->is_ending = true;
  term_->lane.stop_by(now + grace);
  term_->writer.stop_putting_off();
  if (term_->reader->wind_down() || term_->writer.owes_a_count()) term_->lane.ask_for_checkpoint();
}

void LaneDriver::save(Instant now) {
  if (!store_checkpoint(now)) return;
  reporter_.saved();
  term_->lane.put_off_saving(now + setup_.traffic->bustle->between_writes(now));
  const auto request = term_->lane.on_saved(term_->writer.stored_gaps(), now);
  if (request && !read_parked(*request, now)) lose_lease(now);
}

bool LaneDriver::store_checkpoint(Instant now) try {
  if (term_->writer.finish(keeper_.lease(), now)) return true;
  lose_lease(now);
  return false;
} catch (const IntegrityError&) {
  throw;
} catch (const std::exception& error) {
  // Never a halt: the relay would be started again, and repeat what it could not save.
  back_off(error, now);
  return false;
}

void LaneDriver::end_lane(Instant now) {
  const bool starts_again = term_->starts_again;
  close_transport();
  try {
    term_->reader->close(SourceReader::Closing::orderly);
    keeper_.release();
  } catch (...) {
    drop_lane();
    throw;
  }
  drop_lane();
  if (starts_again && !stopping_) {
    heartbeat_at_ = now;
  } else {
    reporter_.entered(State::standby, {}, false);
  }
}

Capacity LaneDriver::capacity() const {
  if (!transport_) return {};
  // A message may wait long in a run, where it is too late to cancel it.
  return {.usual = std::max<std::size_t>(transport_->capacity(), 1),
          .spare = transport_->spare_capacity(),
          .runs = term_->reader->may_be_withdrawn() ? 0 : transport_->run_capacity()};
}

void LaneDriver::send(Instant now) {
  if (const auto ticket = term_->lane.overdue(now)) {
    const auto waited = std::to_string(setup_.destination.send_timeout.count());
    give_up_transport({*ticket, {Outcome::Kind::unanswered, "no answer within " + waited + " ms"}},
                      now);
  }
  // Nothing is opened for a quiet lane; the first parcel is what asks for a transport.
  Lane& lane = term_->lane;
  lane.set_capacity(capacity());
  if (lane.may_send(now))
    reporter_.withdrew(
        lane.on_withdrawn(term_->reader->withdrawn(!lane.outage().empty(), now), now));
  std::vector<Parcel> parcels = lane.take_parcels(now);
  if (parcels.empty()) return;
  const std::uint64_t first_ticket = parcels.front().ticket;
  watch_.sent(parcels);
  try {
    if (!transport_) {
      transport_ = setup_.destination.endpoint.open({setup_.source,
                                                     [this](std::vector<Receipt> some) {
                                                       watch_.answered(some);
                                                       mailbox_.post(std::move(some));
                                                     },
                                                     term_->replay_mark});
      mailbox_.wake();  // to come back at once and fill its capacity
    }
    transport_->send(std::move(parcels));
  } catch (const std::exception& error) {
    give_up_transport({first_ticket, {Outcome::Kind::unavailable, error.what()}}, now);
  }
}

void LaneDriver::give_up_transport(const Receipt& receipt, Instant now) {
  watch_.answered({&receipt, 1});
  settle(receipt, now);
  close_transport();
}

void LaneDriver::settle(const Receipt& receipt, Instant now) {
  const auto settlement = term_->lane.on_receipt(receipt, now);
  if (!settlement) return;
  reporter_.settled(*settlement);
  if (settlement->as == Settled::delivered || settlement->as == Settled::dropped)
    term_->reader->on_done(settlement->seq);
}

Instant LaneDriver::perform(Lane::Action action, Instant now) {
  if (const auto* wait = std::get_if<Lane::Wait>(&action)) return wait->until;

  if (const auto* read = std::get_if<Lane::Read>(&action)) {
    if (!read_source(read->budget, now)) lose_lease(now);
  } else if (const auto* look = std::get_if<Lane::LookPast>(&action)) {
    term_->lane.on_looked_past(
        *look, term_->reader->has_other_keys(keeper_.lease(), look->keys, now), now);
  } else if (auto* request = std::get_if<ParkedRequest>(&action)) {
    if (!read_parked(std::move(*request), now)) lose_lease(now);
  } else if (auto* checkpoint = std::get_if<Checkpoint>(&action)) {
    if (keeper_.lease().claim.as_guest) {  // the holder speaks for the lane
      checkpoint->sick_routes.clear();
      checkpoint->recovered_routes.clear();
    }
    reporter_.routes_changed(*checkpoint);
    term_->writer.begin(std::move(*checkpoint));
    reporter_.saving();
    save(now);
  } else {
    end_lane(now);
  }
  return now;
}

void LaneDriver::lose_lease(Instant now) {
  drop_lane();
  reporter_.lost_lease();
  heartbeat_at_ = now;
}

void LaneDriver::close_transport() {
  transport_.reset();
  watch_.abandon();
  mailbox_.discard_receipts();
  receipts_.clear();
  term_->lane.on_transport_closed();
}

void LaneDriver::drop_lane() {
  if (term_) close_transport();
  term_.reset();
  memory_.clear();
  has_lease_ = false;
  reporter_.forget_unsaved();
}

}  // namespace postrider::detail
