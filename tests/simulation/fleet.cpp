#include "simulation/fleet.hpp"

#include <optional>
#include <utility>

#include "relay/lane_driver.hpp"

namespace postrider::simulation {

struct Fleet::Thread {
  std::optional<Link> to_source;
  std::optional<Link> to_ledger;
  std::shared_ptr<detail::Ledger> ledger;
  std::unique_ptr<detail::SourceAdapter> source;
  std::optional<detail::LaneDriver> driver;
  Instant wakes_at = Instant::max();
  bool in_step = false;
  bool ended = false;
};

Fleet::Fleet(Ground ground, ModelSource& source, ModelBroker& broker, Odds odds)
    : time_(ground.time),
      witness_(ground.witness),
      ledger_(ground.ledger),
      source_(source),
      broker_(broker),
      destination_(ground.destination),
      odds_(odds) {}

void Fleet::start_relay() {
  const std::string relay = "relay " + std::to_string(++relays_started_);
  const auto freeze = [this] {
    if (frozen_ > 1) return;
    ++frozen_;
    time_.trace("a lane freezes");
    time_.run_for(time_.up_to(time_.one_in(2) ? 20ms : 2 * destination_.lease));
    --frozen_;
  };
  source_.begin_relay();
  for (int lane = 0; lane < destination_.lanes; ++lane) {
    const auto thread = relays_[relay].emplace_back(std::make_shared<Thread>());
    detail::LaneSetup setup{.destination = destination_,
                            .lane = lane,
                            .relay = relay,
                            .shutdown_grace = 300ms,
                            .seed = static_cast<unsigned>(time_.between(1, 1'000'000))};
    setup.destination.endpoint = broker_.endpoint([this, weak = std::weak_ptr(thread)] {
      if (const auto alive = weak.lock()) schedule(alive, time_.now());
    });
    thread->ledger =
        behind(thread->to_ledger.emplace(time_, odds_.ledger, freeze), ledger_, witness_);
    thread->source =
        source_.connect(thread->to_source.emplace(time_, odds_.source, freeze), thread->ledger);
    thread->driver.emplace(*thread->ledger, *thread->source, std::move(setup));
    schedule(thread, time_.now());
  }
}

void Fleet::schedule(const std::shared_ptr<Thread>& thread, Instant when) {
  // Each step takes a moment, so that a lane which never rests shows as too many events.
  when = std::max(when, time_.now() + 200us);
  if (when >= thread->wakes_at) return;
  thread->wakes_at = when;
  time_.after(when - time_.now(), [this, thread, when] {
    if (thread->wakes_at == when) step(thread);
  });
}

void Fleet::step(const std::shared_ptr<Thread>& thread) {
  thread->wakes_at = Instant::max();
  if (thread->ended || thread->in_step) return;
  thread->in_step = true;
  const std::optional<Instant> next = thread->driver->step(time_.now());
  thread->in_step = false;

  witness_.require(thread->driver->memory().rows <= destination_.window,
                   "a lane outgrew its window");
  const LaneHealth health = thread->driver->reporter().snapshot().health;
  if (health.state == LaneHealth::State::database_down) {
    witness_.require(health.reason.ends_with("the connection was lost"), "a lane threw",
                     health.reason);
  }
  if (!next) thread->ended = true;
  if (next) schedule(thread, thread->driver->mailbox().has_mail() ? time_.now() : *next);
  for (const auto& [relay, threads] : relays_) {  // whom it has woken with a shared read
    for (const auto& other : threads) {
      if (!other->ended && other->driver->mailbox().has_mail()) schedule(other, time_.now());
    }
  }
}

Fleet::Threads Fleet::replace_one() {
  if (relays_.empty()) return {};
  time_.trace("a relay ends");
  time_.after(time_.up_to(2s), [this] { start_relay(); });
  return std::move(relays_.extract(std::string(time_.any_of(relays_).first)).mapped());
}

void Fleet::kill_one() {
  for (const auto& thread : replace_one()) thread->ended = true;
}

void Fleet::stop_one() {
  for (const auto& thread : replace_one()) {
    thread->driver->mailbox().ask_to_stop();
    schedule(thread, time_.now());
  }
}

void Fleet::restart_all() {
  while (!relays_.empty()) stop_one();
}

bool Fleet::is_idle() const {
  for (const auto& [relay, threads] : relays_) {
    for (const auto& thread : threads) {
      const auto snapshot = thread->driver->reporter().snapshot();
      if (snapshot.busy || !snapshot.health.reason.empty()) return false;
    }
  }
  return true;
}

int Fleet::working_lanes() const {
  int count = 0;
  for (const auto& [relay, threads] : relays_) {
    for (const auto& thread : threads) count += thread->driver->has_lease() ? 1 : 0;
  }
  return count;
}

void Fleet::wake() {
  for (const auto& [relay, threads] : relays_) {
    for (const auto& thread : threads) {
      thread->source->note_commit();
      thread->driver->mailbox().wake();
      schedule(thread, time_.now());
    }
  }
}

}  // namespace postrider::simulation
