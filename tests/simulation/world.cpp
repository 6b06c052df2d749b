#include "simulation/world.hpp"

namespace postrider::simulation {
namespace {

int sometimes(Timeline& time, int odds) { return time.one_in(2) ? odds : 0; }

Destination choose_destination(Timeline& time, const Scenario& scenario) {
  return {
      .endpoint = {.scheme = "model"},
      .types = {"Order*"},
      .lanes = time.between(1, scenario.most_lanes),
      .max_attempts = time.between(1, 4),
      .min_backoff = 100ms,
      .max_backoff = 800ms,
      .on_dead = time.one_in(3) ? OnDead::proceed : OnDead::hold,
      .unroutable = time.one_in(12) && !scenario.fans_out ? Unroutable::drop : Unroutable::retry,
      .lease = 2s,
      .poll_interval = 250ms,
      .send_timeout = 1s,
      .batch_size = static_cast<std::size_t>(time.between(1, 16)),
      .window = static_cast<std::size_t>(time.between(8, 64)),
      .window_bytes = static_cast<std::size_t>(time.between(1024, 4096)),
      .unroutable_grace = time.one_in(2) ? 300ms : 2500ms};
}

ModelRoutes::Naming choose_naming(Timeline& time, const Scenario& scenario) {
  if (scenario.fans_out) return ModelRoutes::Naming::by_tenant;
  // Order is most at risk where keys cross routes.
  if (time.one_in(4)) return ModelRoutes::Naming::by_type;
  return static_cast<ModelRoutes::Naming>(time.between(0, scenario.has_keys ? 4 : 2));
}

ModelBroker::Traits choose_traits(Timeline& time, const Scenario& scenario, std::uint32_t seed) {
  const bool has_runs = scenario.has_keys && seed % 2 == 0;
  return {.capacity = static_cast<std::size_t>(time.between(1, 12)),
          .spare_capacity = static_cast<std::size_t>(sometimes(time, time.between(1, 24))),
          .latency = time.one_in(4) ? 150ms : 5ms,
          .silence = static_cast<ModelBroker::Silence>(time.between(0, 2)),
          .loses_one_confirm_in = sometimes(time, 25),
          .run_capacity = has_runs ? 1 + seed / 2 % 40 : 0,
          .breaks_its_promise = scenario.has_planted_reordering};
}

Writers::Habits choose_habits(Timeline& time, const Scenario& scenario) {
  return {.keys = scenario.has_keys ? time.between(1, 12) : 0,
          .tenants = time.between(2, 8),
          .one_unwanted_in = scenario.has_types ? 8 : 0,
          .one_flawed_in = sometimes(time, 12),
          .one_delayed_in = scenario.has_delays ? sometimes(time, 8) : 0};
}

Link::Odds choose_odds(Timeline& time) { return {sometimes(time, 150), sometimes(time, 200)}; }

}  // namespace

World::World(const Scenario& chosen, std::uint32_t seed, bool is_traced)
    : scenario(chosen),
      time(seed, is_traced),
      destination(choose_destination(time, scenario)),
      routes(time, choose_naming(time, scenario)),
      ledger(time, witness, outbox, detail::record_of(destination),
             [this] { source->check_nothing_is_lost(); }),
      broker(time, witness, destination, routes, choose_traits(time, scenario, seed)),
      fleet(ground, *source, broker, {choose_odds(time), choose_odds(time)}),
      writers(time, witness, outbox, routes, choose_habits(time, scenario), [this] {
        if (!scenario.has_ledger_elsewhere) ledger.flush();
        source->note_commit();
        source->check_nothing_is_lost();
        if (time.one_in(2)) fleet.wake();
      }) {
  const ModelBroker::Traits& traits = broker.traits();
  time.trace("window ", destination.window, " of ", destination.window_bytes, " bytes, batch ",
             destination.batch_size, ", lanes ", destination.lanes, ", attempts ",
             destination.max_attempts, destination.on_dead == OnDead::hold ? ", hold" : ", proceed",
             ", grace ", destination.unroutable_grace.count(), ", capacity ", traits.capacity, '+',
             traits.spare_capacity, ", runs ", traits.run_capacity, ", latency ",
             traits.latency.count(), ", silence ", static_cast<int>(traits.silence));
}

Findings simulate(const Scenario& scenario, std::uint32_t seed, bool is_traced) {
  World world(scenario, seed, is_traced);
  run_storm(world);
  run_calm(world);
  return world.witness.findings();
}

}  // namespace postrider::simulation
