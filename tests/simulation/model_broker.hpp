#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <postrider/destination.hpp>
#include <postrider/transport.hpp>

#include "simulation/model_routes.hpp"
#include "simulation/timeline.hpp"
#include "simulation/witness.hpp"

namespace postrider::simulation {

/// A destination that takes messages late and out of order, and loses some confirms. A message may
/// still arrive after the transport that sent it is gone.
///
/// A message that follows another goes out once that is confirmed or, as in a batch, as soon as it
/// has arrived. So it may be stored although the lane hears that it is behind a failure.
class ModelBroker {
 public:
  enum class Mode : std::uint8_t { healthy, refusing, silent, failing };
  /// What a transport does about a message that gets no answer.
  enum class Silence : std::uint8_t {
    unnoticed,  ///< nothing, so the lane's timeout must do
    cuts,       ///< it gives up the connection, and all that is on it
    of_route,   ///< it gives up that one request, as with a webhook
  };
  struct Traits {
    std::size_t capacity = 1;
    std::size_t spare_capacity = 0;
    Duration latency{};  ///< at most, each way
    Silence silence = Silence::unnoticed;
    int loses_one_confirm_in = 0;
    std::size_t run_capacity = 0;
    bool breaks_its_promise = false;  ///< a run goes on behind a message that has not arrived
  };

  ModelBroker(Timeline& time, Witness& witness, const Destination& destination,
              const ModelRoutes& routes, Traits traits)
      : time_(time),
        witness_(witness),
        destination_(destination),
        routes_(routes),
        traits_(traits) {}

  /// `on_report` runs after each receipt, as a thread would wake.
  Endpoint endpoint(std::function<void()> on_report);

  void set_mode(Mode mode);
  /// It is ill for a while, from the moment that a message of a run goes out.
  void stumble_in_a_run() { stumbles_in_a_run_ = true; }
  void stop_faults();
  /// No lane freezes any more, so each knows at once of a wait that it is asked for.
  void expect_patience() { expects_patience_ = true; }

  [[nodiscard]] const Traits& traits() const { return traits_; }
  /// How many parcels each route has been sent since the last call.
  std::map<std::string, int> count_sends() { return std::exchange(sends_, {}); }

 private:
  struct Connection;
  class ModelTransport;
  using Shared = std::shared_ptr<Connection>;

  void take(const Shared& connection, const Parcel& parcel);
  void launch(const Shared& connection, const Parcel& parcel);
  void launch_follower(const Shared& connection, const Parcel& parcel);
  void go_on_or_end_run(const Shared& connection, const Parcel& parcel, bool is_delivered);
  void check_load(const Connection& connection);
  void process(const Shared& connection, const Parcel& parcel);
  void fail(const Shared& connection, const Parcel& parcel);
  void deliver(const Shared& connection, const Parcel& parcel);
  void answer(const Shared& connection, const Parcel& parcel, Outcome outcome);

  [[nodiscard]] Spell silent_spell(const Fact& fact) const;
  void stay_silent(const Shared& connection, const Parcel& parcel, Spell spell);
  void note_silence(const Parcel& parcel, Spell spell);
  void cut(const Shared& connection, const Parcel& culprit);
  void note_attempt(const Parcel& parcel);
  void trace(const char* event, const Connection& connection, const Parcel& parcel);

  Timeline& time_;
  Witness& witness_;
  const Destination& destination_;
  const ModelRoutes& routes_;
  Traits traits_;
  Mode mode_ = Mode::healthy;
  Spell spell_ = 0;
  Instant mode_since_;
  bool stumbles_in_a_run_ = false;
  bool expects_patience_ = false;
  std::map<std::string, int> sends_;
};

}  // namespace postrider::simulation
