#include <algorithm>
#include <functional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "simulation/world.hpp"

namespace postrider::simulation {
namespace {

constexpr std::int64_t most_events = 2'000'000;

/// The bounds on progress are stated here. Probes come at most `max_backoff` apart, which is 0.8 s.
class Calm {
 public:
  explicit Calm(World& world)
      : world_(world),
        time_(world.time),
        witness_(world.witness),
        routes_(world.routes),
        writers_(world.writers),
        round_trip_(2 * world.broker.traits().latency + 10ms) {}

  void run() {
    world_.broker.expect_patience();
    // Any message may be slow, or wait for its turn as a probe, which it shares with the oldest.
    // On a choosy route, it also shares that turn with the unanswered ones that are set aside.
    const Duration turn = routes_.has_any(Ailment::choosy) ? 3s : 2s;
    settle("a message that nothing should hold up", 20s + messages() * turn,
           [this] { return held_up(); });
    witness_.repair_messages(Flaw::fails);
    const bool follows_single_messages = !world_.scenario.fans_out;  // and not their copies
    if (follows_single_messages && time_.one_in(2)) serve_live_traffic();
    if (!routes_.ailing().empty() && time_.one_in(2))
      settle("the thinning out of probes", 30s, [this] { return pestered_route(); });

    time_.trace("all is mended");
    routes_.heal_all();
    witness_.repair_messages();
    settle("a message after the repair", 15s + messages() * round_trip_, [this] {
      for (const Seq seq : world_.ledger.parked().dead()) world_.ledger.replay(seq);
      return unfinished();
    });
    settle("the lanes' rest", 20s, [this] { return unrest(); });
    if (follows_single_messages && world_.scenario.has_keys && time_.one_in(6)) serve_hot_key();
  }

 private:
  [[nodiscard]] int messages() const { return static_cast<int>(witness_.facts().size()); }

  [[nodiscard]] bool silence_spreads() const {
    return world_.broker.traits().silence != ModelBroker::Silence::of_route;
  }

  /// Runs until `obstacle` names nothing, which must happen in bounded time and work.
  void settle(const char* what, Duration bound, const std::function<std::string()>& obstacle) {
    time_.trace("waiting for ", what);
    const Instant deadline = time_.now() + bound;
    std::string remaining = obstacle();
    while (!remaining.empty() && time_.now() < deadline && witness_.findings().violation.empty()) {
      time_.run_for(500ms);
      witness_.require(time_.events_run() < most_events, "a lane spins");
      remaining = obstacle();
    }
    witness_.require(remaining.empty(), "this took too long", what + (": " + remaining));
  }

  /// A message that is owed, although nothing is wrong with it, its route, or what holds its key.
  std::string held_up() {
    const auto group = [](const Message& message) { return message.key.value_or(message.id); };
    std::set<std::string> held;
    std::set<std::string> parked;
    for (const auto& [seq, row] : world_.ledger.parked().rows()) {
      if (row.is_discarded) continue;
      parked.insert(row.parked.message->id);
      if (row.parked.state == detail::ParkedState::dead) held.insert(group(*row.parked.message));
    }
    std::set<std::string> answering;
    std::set<std::string> slow;
    bool any_hangs = routes_.has_any(Ailment::hangs);
    std::set<std::pair<std::string, std::string>> held_on_route;
    for (const auto& [id, fact] : witness_.facts()) {
      if (!fact.committed || !fact.wanted) continue;
      if (fact.is_done() && !fact.awaits_confirm && !parked.contains(id)) continue;
      const bool is_flawed = fact.flaw != Flaw::none && fact.flaw != Flaw::unroutable;
      if (routes_.is_stuck(fact.route) || is_flawed) held.insert(group(fact.message));
      if (routes_.lacks_taker(fact)) held_on_route.emplace(group(fact.message), fact.route);
      if (is_flawed) answering.insert(fact.route);
      if (routes_.condition_of(fact.route).ailment == Ailment::slow)
        slow.insert(group(fact.message));
      any_hangs = any_hangs || fact.flaw == Flaw::hangs || fact.flaw == Flaw::cuts;
    }
    // The connection may be lost each time before a slow route has answered.
    if (any_hangs && silence_spreads()) held.merge(slow);
    // Nothing is set aside for a route that says anything else than that it has no taker.
    for (const auto& [key, route] : held_on_route) {
      if (answering.contains(route)) held.insert(key);
    }
    for (const auto& [id, fact] : witness_.facts()) {
      if (fact.is_owed() && !held.contains(group(fact.message)) &&
          !held_on_route.contains({group(fact.message), fact.route})) {
        return id;
      }
    }
    return {};
  }

  /// A route falls ill, or poison is written, with more than a window of messages. Those that are
  /// written for healthy routes afterwards must hardly notice.
  void serve_live_traffic() {
    time_.run_for(2s);
    settle("what was repaired", 20s + messages() * 1s, [this] { return held_up(); });
    Message kind = writers_.invent();
    const bool is_poison = !routes_.are_several() || time_.one_in(3);
    if (!is_poison) routes_.afflict(routes_.name_of(kind));
    // Two that fill the window and are not yet answered tell a lane nothing.
    const Ailment ailment = routes_.condition_of(routes_.name_of(kind)).ailment;
    if (ailment == Ailment::slow || ailment == Ailment::hangs) kind.payload = "small";
    std::vector<Message> burst(world_.destination.window + 8, kind);
    for (Message& message : burst) {
      if (is_poison || !routes_.are_by_key()) message = writers_.with_new_key(message);
    }
    writers_.commit(burst, is_poison ? Flaw::fails : Flaw::none);

    const Duration bound = live_bound(static_cast<int>(burst.size()), is_poison);
    for (int count = 0; count < 8; ++count) {
      time_.run_for(time_.up_to(500ms));
      write_live(bound, is_poison ? "live behind poison" : "live beside a sick route");
    }
    settle("live traffic", 1h, [this] {
      std::erase_if(live_, [this](const std::string& id) { return !witness_.at(id).is_owed(); });
      return live_.empty() ? "" : live_.front();
    });
  }

  /// Four seconds to find out what is wrong, and as long as it would take behind good messages.
  [[nodiscard]] Duration live_bound(int burst, bool is_poison) const {
    const ModelBroker::Traits& traits = world_.broker.traits();
    const Destination& destination = world_.destination;
    // A slow route counts as a good one if the lane is used to late answers, or if much of the
    // window is in flight at once, as with a broker.
    const bool lags = routes_.has_any(Ailment::slow) && (round_trip_ > 100ms || had_slow_route_ ||
                                                         traits.capacity > destination.window / 8);
    Duration bound =
        4s + (burst / static_cast<int>(traits.capacity) + 10) * (lags ? 1s : round_trip_);
    // A shared table gives only a few batches at a time, until it renews their locks.
    const bool is_shared = !world_.scenario.has_keys;
    if (is_shared) bound += burst / 3 / static_cast<int>(destination.batch_size) * 5s;
    // A message waits for its turn as a probe if a hanging route has cut it off, or if a guest has
    // parked it among poison.
    const bool cuts = routes_.has_any(Ailment::hangs) && silence_spreads();
    return cuts || (is_shared && is_poison) ? bound + messages() * 1s : bound;
  }

  /// It may follow a message of its key that nobody subscribes to.
  void write_live(Duration bound, const char* name) {
    const Message live = writers_.with_new_key(writers_.invent());
    if (routes_.condition_of(routes_.name_of(live)).ailment != Ailment::none) return;
    Message unheard = live;
    unheard.type = writers_.invent().type;
    if (routes_.condition_of(routes_.name_of(unheard)).ailment == Ailment::untaken) {
      writers_.commit({unheard});
      bound += world_.destination.unroutable_grace + world_.destination.max_backoff;
    }
    const std::string id = live_.emplace_back(writers_.commit({live}).front());
    witness_.reached(name);
    time_.after(bound, [&witness = witness_, id] {
      witness.require(!witness.at(id).is_owed(), "a healthy route's message was late", id);
    });
  }

  /// A route that was sent more than three probes a second by each lane, in the next five seconds.
  std::string pestered_route() {
    world_.broker.count_sends();
    time_.run_for(5s);
    for (const auto& [route, sends] : world_.broker.count_sends()) {
      if (!routes_.is_stuck(route) && routes_.condition_of(route).ailment != Ailment::untaken)
        continue;
      witness_.reached("probes counted");
      if (sends > world_.fleet.working_lanes() * 15) return route + " got " + std::to_string(sends);
    }
    return {};
  }

  std::string unfinished() {
    for (const auto& [id, fact] : witness_.facts()) {
      if (fact.is_owed()) return id;
    }
    for (const auto& [seq, row] : world_.ledger.parked().rows()) {
      if (!row.is_discarded) return row.parked.message->id + " stays parked";
    }
    return world_.source->has_rows_out() ? "a reader keeps a row" : world_.source->unfinished();
  }

  std::string unrest() {
    if (world_.ledger.has_sick_routes()) return "a route is still said to be sick";
    return world_.fleet.is_idle() ? unfinished() : "a lane is busy";
  }

  /// It is not copied while it is alone, and does not keep another key waiting.
  void serve_hot_key() {
    const int length = static_cast<int>(world_.destination.window) * 3;
    Message message = writers_.with_new_key(writers_.invent());
    message.payload = "hot";
    const std::size_t parkings = world_.ledger.parkings();
    const auto hot = writers_.commit(std::vector(static_cast<std::size_t>(length), message));
    const bool is_alone = time_.one_in(2);
    if (!is_alone) {
      const std::string other = writers_.commit({writers_.with_new_key(message)}).front();
      settle("a key behind a hot one", 3s + 5 * round_trip_,
             [&] { return witness_.at(other).arrived ? "" : other; });
      if (!witness_.at(hot.back()).arrived) witness_.reached("hot key passed");
    }
    settle("a hot key", 5s + length * round_trip_, [this] { return unfinished(); });
    if (!is_alone) return;
    witness_.reached("hot key alone");
    witness_.require(world_.ledger.parkings() == parkings, "a hot key was copied for nobody");
  }

  World& world_;
  Timeline& time_;
  Witness& witness_;
  ModelRoutes& routes_;
  Writers& writers_;
  const Duration round_trip_;  ///< at most, with a lane's own steps
  const bool had_slow_route_ = routes_.has_had(Ailment::slow);  ///< in the storm
  std::vector<std::string> live_;
};

}  // namespace

void run_calm(World& world) { Calm(world).run(); }

}  // namespace postrider::simulation
