#include "simulation/model_broker.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "message/behind.hpp"
#include "message/endpoint_copy.hpp"

namespace postrider::simulation {

using Kind = Outcome::Kind;

constexpr std::array kind_names{"delivered", "failed",      "unroutable",
                                "rejected",  "unavailable", "unanswered"};
constexpr Duration slowness = 550ms;
/// Every answer comes within it, and it is below the lane's own timeout.
constexpr Duration request_timeout = 900ms;

struct ModelBroker::Connection {
  struct Flight {
    Parcel parcel;
    const Fact* fact;
    bool is_launched = false;
    std::optional<Outcome> kept_answer{};  ///< until the one before it is answered
  };

  [[nodiscard]] bool is_behind_another(const Parcel& parcel) const {
    return parcel.follows && unanswered.contains(parcel.ticket - 1);
  }
  Flight* follower_of(std::uint64_t ticket) {
    const auto found = unanswered.find(ticket + 1);
    return found != unanswered.end() && found->second.parcel.follows ? &found->second : nullptr;
  }

  std::function<void(Receipt)> report;  ///< empty once the transport is gone
  std::map<std::uint64_t, Flight> unanswered;
  std::map<std::string, Instant> asked_to_wait_until;  ///< by route
  int name = 0;
};

class ModelBroker::ModelTransport final : public Transport {
 public:
  ModelTransport(ModelBroker& broker, std::function<void(Receipt)> report)
      : broker_(broker), connection_(std::make_shared<Connection>()) {
    connection_->report = std::move(report);
    connection_->name = broker.time_.draw_name();
  }
  ~ModelTransport() override { connection_->report = nullptr; }

  void send(std::vector<Parcel> parcels) override {
    for (Parcel& parcel : parcels) {
      // What is on the wire is no longer in the lane's memory.
      parcel.message = std::make_shared<Message>(*parcel.message);
      broker_.take(connection_, parcel);
    }
    broker_.check_load(*connection_);
  }
  [[nodiscard]] std::size_t capacity() const override { return broker_.traits_.capacity; }
  [[nodiscard]] std::size_t spare_capacity() const override {
    return broker_.traits_.spare_capacity;
  }
  [[nodiscard]] std::size_t run_capacity() const override { return broker_.traits_.run_capacity; }

 private:
  ModelBroker& broker_;
  Shared connection_;
};

Endpoint ModelBroker::endpoint(std::function<void()> on_report) {
  Endpoint endpoint{.scheme = "model", .routes_by_key = routes_.are_by_key()};
  endpoint.open = [this, on_report = std::move(on_report)](TransportContext context) {
    return std::make_unique<ModelTransport>(
        *this, [on_report, report = std::move(context.report)](Receipt receipt) {
          report({std::move(receipt)});
          on_report();
        });
  };
  if (routes_.are_several())
    endpoint.route_of = [this](const Message& message) { return routes_.name_of(message); };
  return endpoint;
}

void ModelBroker::set_mode(Mode mode) {
  time_.trace("the broker's mode is ", static_cast<int>(mode));
  mode_ = mode;
  spell_ = time_.draw_name();
  mode_since_ = time_.now();
}

void ModelBroker::stop_faults() {
  set_mode(Mode::healthy);
  traits_.loses_one_confirm_in = 0;
  stumbles_in_a_run_ = false;
}

void ModelBroker::take(const Shared& connection, const Parcel& parcel) {
  Fact& fact = witness_.at(parcel.message->id);
  fact.awaits_confirm = true;
  fact.awaits_replay = false;
  fact.failed_with_all = 0;
  ++sends_[fact.route];
  witness_.require(!expects_patience_ || time_.now() >= connection->asked_to_wait_until[fact.route],
                   "a route was sent a message sooner than it had asked", fact.message.id);
  connection->unanswered[parcel.ticket] = {parcel, &fact};
  trace(parcel.follows ? "sent in a run" : "sent", *connection, parcel);
  if (!parcel.follows) return launch(connection, parcel);
  const Fact& before = *connection->unanswered.at(parcel.ticket - 1).fact;
  witness_.require(
      fact.message.key && before.message.key == fact.message.key && before.route == fact.route,
      "a run has several keys or routes", fact.message.id);
  // As an envelope does, which cannot wrap it.
  if (fact.flaw == Flaw::rejected && time_.one_in(2)) {
    time_.after(0ms, [=, this] {
      if (!connection->is_behind_another(parcel)) return;
      witness_.reached("follower answered early");
      answer(connection, {.ticket = parcel.ticket, .message = parcel.message}, {Kind::rejected});
    });
  }
}

void ModelBroker::launch_follower(const Shared& connection, const Parcel& parcel) {
  const Connection::Flight* const next = connection->follower_of(parcel.ticket);
  if (next == nullptr || next->is_launched) return;
  if (std::exchange(stumbles_in_a_run_, false)) {
    set_mode(static_cast<Mode>(time_.between(1, 3)));
    time_.after(time_.up_to(3s), [this, spell = spell_] {
      if (spell == spell_) set_mode(Mode::healthy);
    });
  }
  launch(connection, next->parcel);
}

void ModelBroker::launch(const Shared& connection, const Parcel& parcel) {
  connection->unanswered.at(parcel.ticket).is_launched = true;
  const Fact& fact = witness_.at(parcel.message->id);
  if (const Spell spell = silent_spell(fact)) return stay_silent(connection, parcel, spell);
  time_.after(time_.up_to(traits_.latency), [=, this] { process(connection, parcel); });
}

void ModelBroker::check_load(const Connection& connection) {
  std::size_t followers = 0;
  for (const auto& [ticket, flight] : connection.unanswered) {
    if (connection.is_behind_another(flight.parcel)) ++followers;
  }
  witness_.require(followers <= traits_.run_capacity, "a transport was given too long runs");
  const std::size_t load = connection.unanswered.size() - followers;
  if (load <= traits_.capacity) return;
  witness_.reached("spare capacity");
  witness_.require(load <= traits_.capacity + traits_.spare_capacity,
                   "a transport was given more than it can bear");
  std::map<std::string, std::size_t> loads;
  for (const auto& [ticket, flight] : connection.unanswered) {
    if (connection.is_behind_another(flight.parcel)) continue;
    // A suspect that is to go alone does not wait for its route's share.
    witness_.require(++loads[flight.fact->route] <= traits_.capacity + 1,
                     "one route was given more than the capacity", flight.fact->route);
  }
}

void ModelBroker::process(const Shared& connection, const Parcel& parcel) {
  Fact& fact = witness_.at(parcel.message->id);
  const ModelRoutes::Condition route = routes_.condition_of(fact.route);

  if (fact.is_orphan) {
    ++fact.refusals;
    return answer(connection, parcel, {Kind::rejected, std::string(detail::endpoint_is_deleted)});
  }
  if (mode_ == Mode::refusing) {
    // A server may say to each request what it could have said by refusing the connection.
    const bool of_route = traits_.silence == Silence::of_route && spell_ % 2 == 0;
    return answer(connection, parcel, {.kind = Kind::unavailable, .of_route = of_route});
  }
  if (route.ailment == Ailment::refuses) {
    return answer(connection, parcel,
                  {.kind = Kind::unavailable, .retry_after = route.retry_after, .of_route = true});
  }
  // If the silence began after it was sent, later messages may have been answered.
  if (silent_spell(fact) != 0 || fact.flaw == Flaw::hangs)
    return stay_silent(connection, parcel, 0);
  if (fact.flaw == Flaw::cuts) return cut(connection, parcel);
  if (fact.flaw == Flaw::rejected) {
    ++fact.refusals;
    if (destination_.on_dead == OnDead::proceed) fact.may_be_passed = true;
    return answer(connection, parcel, {Kind::rejected});
  }
  if (mode_ == Mode::failing || route.ailment == Ailment::fails) {
    // Until then, confirms from before the spell may still be coming.
    const auto is_old = [this](Instant since) { return time_.now() > since + request_timeout; };
    if (route.ailment == Ailment::fails && !routes_.are_by_key() && is_old(route.since))
      fact.failed_with_all = route.spell;
    if (mode_ == Mode::failing && is_old(mode_since_)) fact.failed_with_all = spell_;
    return fail(connection, parcel);
  }
  if (routes_.lacks_taker(fact)) return answer(connection, parcel, {Kind::unroutable});
  if (fact.flaw == Flaw::fails || (fact.flaw == Flaw::fails_twice && fact.refusals < 2))
    return fail(connection, parcel);
  deliver(connection, parcel);
}

void ModelBroker::fail(const Shared& connection, const Parcel& parcel) {
  ++witness_.at(parcel.message->id).refusals;
  note_attempt(parcel);
  answer(connection, parcel, {Kind::failed});
}

void ModelBroker::deliver(const Shared& connection, const Parcel& parcel) {
  witness_.arrive(*parcel.message);
  if (connection->follower_of(parcel.ticket) != nullptr && !time_.one_in(4))
    launch_follower(connection, parcel);
  if (time_.one_in(traits_.loses_one_confirm_in)) {
    witness_.reached("lost confirm");
    return time_.one_in(2) ? stay_silent(connection, parcel, 0) : cut(connection, parcel);
  }
  const bool is_slow =
      routes_.condition_of(witness_.at(parcel.message->id).route).ailment == Ailment::slow;
  time_.after(time_.up_to(traits_.latency) + (is_slow ? slowness : 0ms),
              [=, this] { answer(connection, parcel, {Kind::delivered}); });
}

void ModelBroker::answer(const Shared& connection, const Parcel& parcel, Outcome outcome) {
  const auto found = connection->unanswered.find(parcel.ticket);
  if (found == connection->unanswered.end()) return;
  if (connection->is_behind_another(parcel)) {
    if (!found->second.kept_answer) found->second.kept_answer = std::move(outcome);
    return;
  }
  connection->unanswered.erase(found);
  if (!connection->report) return;
  const bool is_delivered = outcome.kind == Kind::delivered;
  const char* const kind = kind_names.at(static_cast<std::size_t>(outcome.kind));
  if (parcel.follows && connection->follower_of(parcel.ticket) != nullptr)
    witness_.reached((std::string(kind) + " in the middle of a run").c_str());
  Fact& fact = witness_.at(parcel.message->id);
  if (outcome.retry_after > 0ms) {
    connection->asked_to_wait_until[fact.route] =
        time_.now() + std::min(outcome.retry_after, destination_.max_backoff);
  }
  if (outcome.kind == Kind::delivered) witness_.confirm(fact);
  if (outcome.kind == Kind::unroutable) {
    witness_.deny_taker(fact, destination_.unroutable_grace);
    if (destination_.unroutable == Unroutable::drop) fact.may_be_dropped = true;
  }
  trace(kind, *connection, parcel);
  if (outcome.reason.empty()) outcome.reason = "the model says so";
  connection->report({parcel.ticket, std::move(outcome)});
  go_on_or_end_run(connection, parcel, is_delivered);
}

void ModelBroker::go_on_or_end_run(const Shared& connection, const Parcel& parcel,
                                   bool is_delivered) {
  if (is_delivered || traits_.breaks_its_promise) launch_follower(connection, parcel);
  std::uint64_t ticket = parcel.ticket;
  while (const Connection::Flight* const next = connection->follower_of(ticket)) {
    if (is_delivered) {
      if (next->kept_answer) answer(connection, Parcel(next->parcel), *next->kept_answer);
      return;
    }
    if (next->fact->arrived) witness_.reached("stored behind a failure");
    connection->unanswered.erase(++ticket);
    if (connection->report) connection->report({ticket, detail::outcome_behind()});
  }
}

Spell ModelBroker::silent_spell(const Fact& fact) const {
  if (mode_ == Mode::silent) return spell_;
  const ModelRoutes::Condition route = routes_.condition_of(fact.route);
  return route.ailment == Ailment::hangs ? route.spell : 0;
}

void ModelBroker::stay_silent(const Shared& connection, const Parcel& parcel, Spell spell) {
  const bool is_outage = spell == spell_ && mode_ == Mode::silent;
  note_silence(parcel, !is_outage && routes_.are_by_key() ? 0 : spell);
  if (traits_.silence == Silence::of_route) {
    time_.after(request_timeout - traits_.latency, [=, this] {
      answer(connection, parcel, {.kind = Kind::unanswered, .of_route = true});
    });
  } else if (traits_.silence == Silence::cuts) {
    time_.after(request_timeout - traits_.latency, [=, this] {
      if (is_outage) return answer(connection, parcel, {Kind::unanswered});
      if (connection->unanswered.contains(parcel.ticket)) cut(connection, parcel);
    });
  }
}

void ModelBroker::note_silence(const Parcel& parcel, Spell spell) {
  Fact& fact = witness_.at(parcel.message->id);
  ++fact.silences;
  if (spell == 0) fact.silent_by_itself = true;
  if (spell != 0) fact.silent_outages.insert(spell);
  if (fact.is_suspect()) note_attempt(parcel);
}

void ModelBroker::cut(const Shared& connection, const Parcel& culprit) {
  const bool of_route = traits_.silence == Silence::of_route;
  for (const auto& [ticket, flight] : std::map(connection->unanswered)) {
    if (of_route ? ticket != culprit.ticket : !connection->unanswered.contains(ticket)) continue;
    note_silence(flight.parcel, silent_spell(*flight.fact));
    answer(connection, flight.parcel, {.kind = Kind::unanswered, .of_route = of_route});
  }
}

void ModelBroker::note_attempt(const Parcel& parcel) {
  if (destination_.on_dead == OnDead::proceed && parcel.attempt >= destination_.max_attempts)
    witness_.at(parcel.message->id).may_be_passed = true;
}

void ModelBroker::trace(const char* event, const Connection& connection, const Parcel& parcel) {
  const Fact& fact = witness_.at(parcel.message->id);
  time_.trace(event, ' ', parcel.message->id, " (", parcel.message->key.value_or("no key"), ", ",
              fact.route, ", flaw ", static_cast<int>(fact.flaw), ") as ", connection.name, '.',
              parcel.ticket);
}

}  // namespace postrider::simulation
