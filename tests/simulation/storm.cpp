#include <algorithm>
#include <functional>
#include <vector>

#include "simulation/world.hpp"

namespace postrider::simulation {
namespace {

constexpr Duration stormy_time = 10s;

class Storm {
 public:
  explicit Storm(World& world) : world_(world), time_(world.time), ledger_(world.ledger) {}

  void run() {
    for (int count = time_.between(1, 3); count > 0; --count) {
      time_.after(time_.up_to(2s), [this] { world_.fleet.start_relay(); });
    }
    scatter(time_.between(5, 40), [this] { world_.writers.start_transaction(); });
    scatter(time_.between(0, 20), [this] { time_.one_in(3) ? operate() : strike(); });
    scatter(time_.one_in(4) ? 0 : time_.between(1, 8), [this] { afflict_route(); });
    scatter(time_.one_in(8) ? 1 : 0, [this] { write_poison(); });
    scatter(time_.one_in(8) ? 1 : 0, [this] { write_hot_key(); });
    const bool has_runs = world_.broker.traits().run_capacity > 0;
    scatter(has_runs ? time_.between(1, 5) : 0, [this] { write_run(); });
    // Neither takes a lease away, so an operator who is quick races the lanes' checkpoints.
    scatter(time_.one_in(4) ? 100 : 0, [this] { deal_with_dead(); });
    time_.run_for(stormy_time);

    world_.broker.stop_faults();
    world_.fleet.stop_faults();
    ledger_.set_paused(false);
    time_.run_for(Writers::longest_transaction);
  }

 private:
  void scatter(int count, const std::function<void()>& event) {
    for (; count > 0; --count) time_.after(time_.up_to(stormy_time), event);
  }

  void afflict_route() {
    const std::string route = world_.routes.name_of(world_.writers.invent());
    const Spell spell = world_.routes.afflict(route);
    if (time_.one_in(4)) return;
    time_.after(time_.up_to(time_.one_in(3) ? 500ms : 6s),
                [&routes = world_.routes, route, spell] { routes.heal(route, spell); });
  }

  std::size_t more_than_a_window() {
    return world_.destination.window + static_cast<std::size_t>(time_.between(1, 20));
  }

  /// A bad deploy: of one kind of message, or of all.
  void write_poison() {
    Writers& writers = world_.writers;
    const bool is_one_kind = time_.one_in(2);
    std::vector<Message> run(more_than_a_window(), writers.invent());
    for (Message& message : run)
      message = writers.with_new_key(is_one_kind ? message : writers.invent());
    writers.commit(run, Flaw::fails);
  }

  void write_hot_key() {
    std::vector<Message> run(more_than_a_window(), world_.writers.invent());
    for (Message& message : run) message.type = world_.writers.invent().type;
    world_.writers.commit(run);
  }

  /// One key's messages on one route. A bad one is among them, or trouble begins while they go.
  void write_run() {
    Writers& writers = world_.writers;
    const Message kind = writers.with_new_key(writers.invent());
    const auto write_some = [&] {
      writers.commit(std::vector(static_cast<std::size_t>(time_.between(1, 6)), kind));
    };
    write_some();
    const bool has_bad_one = time_.one_in(2);
    if (has_bad_one) writers.commit({kind}, static_cast<Flaw>(time_.between(1, 6)));
    write_some();
    if (!has_bad_one) world_.broker.stumble_in_a_run();
  }

  void strike() {
    switch (time_.between(0, 5)) {
      case 0:
        return world_.fleet.kill_one();
      case 1:
        return world_.fleet.stop_one();
      case 2:
        return crash();
      case 3:
        return world_.broker.set_mode(ModelBroker::Mode::healthy);
      default:
        return world_.broker.set_mode(static_cast<ModelBroker::Mode>(time_.between(1, 3)));
    }
  }

  void crash() {
    time_.trace("a database crashes");
    const bool is_elsewhere = world_.scenario.has_ledger_elsewhere;
    const bool hits_ledger = !is_elsewhere || time_.one_in(2);
    if (hits_ledger) ledger_.crash();
    if (hits_ledger && is_elsewhere) return;
    world_.outbox.crash(std::ranges::max(ledger_.positions(), {}, &detail::Position::high).high);
    world_.source->crash();
  }

  /// Returns whether any message was dead.
  bool deal_with_dead() {
    std::vector<Seq> dead = ledger_.parked().dead();
    if (dead.empty()) return false;
    const bool replay = time_.one_in(2);
    world_.witness.reached(replay ? "replay" : "discard");
    replay ? ledger_.replay(time_.any_of(dead)) : ledger_.discard(time_.any_of(dead));
    return true;
  }

  void operate() {
    if (time_.one_in(2) && deal_with_dead()) return;
    switch (time_.between(0, 3)) {
      case 0:
        time_.trace("an operator pauses");
        time_.after(time_.up_to(2s), [&ledger = ledger_] { ledger.set_paused(false); });
        return ledger_.set_paused(true);
      case 1:
      case 2:
        time_.trace("somebody meddles with the source");
        return world_.source->meddle();
      default:
        return deploy();
    }
  }

  void deploy() {
    Destination& destination = world_.destination;
    destination.lanes = time_.between(1, world_.scenario.most_lanes);
    const bool has_set_aside = std::ranges::any_of(ledger_.parked().rows(), [](const auto& row) {
      return row.second.parked.state == detail::ParkedState::set_aside;
    });
    if (!world_.scenario.fans_out && (has_set_aside || time_.one_in(16)))
      destination.unroutable = Unroutable::drop;
    time_.trace("a deploy, with ", destination.lanes, " lanes");
    ledger_.record({{{detail::record_of(destination)}}}, detail::RecordMode::new_and_changed);
    world_.fleet.restart_all();
  }

  World& world_;
  Timeline& time_;
  ModelLedger& ledger_;
};

}  // namespace

void run_storm(World& world) { Storm(world).run(); }

}  // namespace postrider::simulation
