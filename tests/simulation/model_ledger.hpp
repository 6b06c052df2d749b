#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ledger/ledger.hpp"
#include "simulation/auditor.hpp"
#include "simulation/model_outbox.hpp"
#include "simulation/model_parked.hpp"
#include "simulation/timeline.hpp"
#include "simulation/witness.hpp"

namespace postrider::simulation {

/// A ledger with one destination. It keeps the promises of Ledger and no more.
class ModelLedger final : public detail::Ledger {
 public:
  ModelLedger(Timeline& time, Witness& witness, ModelOutbox& outbox,
              detail::DestinationRecord destination, std::function<void()> on_checkpoint);

  void record(std::span<const detail::WantedDestination> wanted, detail::RecordMode mode) override;
  detail::Candidates stand(const detail::Claim& claim) override;
  void withdraw(const detail::Claim& claim) override;
  std::optional<detail::Acquired> acquire(const detail::Claim& claim) override;
  bool renew(const detail::Lease& lease) override;
  std::optional<detail::Lease> fence(const detail::Lease& lease) override;
  void release(const detail::Lease& lease) override;
  std::optional<detail::ParkedRows> read_parked(const detail::Lease& lease,
                                                const detail::ParkedRequest& request) override;
  detail::StoredRoutes read_routes(const detail::Lease& lease) override;
  bool checkpoint(const detail::Lease& lease, const detail::Checkpoint& checkpoint) override;
  // The model broker has no topics.
  void note_topic(const detail::Claim& /*claim*/, const std::string& /*topic*/) override {}
  bool has_topic(const detail::Claim& /*claim*/, const std::string& /*topic*/) override {
    return false;
  }
  std::string id_of(const detail::DestinationRecord& destination) override {
    return destination.name;
  }
  detail::Holdings look_up(const std::string& id, std::span<const std::string> row_ids,
                           std::span<const std::string> keys) override;
  bool is_idle(const detail::DestinationRecord& destination) override;

  /// A commit that waits for the disk takes all earlier checkpoints with it.
  void flush() { durable_.reset(); }
  void crash();

  void set_paused(bool paused);
  void rewind(Seq high);
  void replay(Seq seq);
  void discard(Seq seq);
  void prune();

  [[nodiscard]] const ModelParked& parked() const { return state_.parked; }
  [[nodiscard]] const std::vector<detail::Position>& positions() const { return state_.positions; }
  /// How many times a row has been parked, or parked anew.
  [[nodiscard]] std::size_t parkings() const { return auditor_.parkings(); }
  [[nodiscard]] bool has_sick_routes() const { return !state_.sick_routes.empty(); }
  [[nodiscard]] bool holds(const detail::Lease& lease) const;
  static Seq lane_number(Seq seq, const Message& message);
  [[nodiscard]] int lane_of(Seq seq, const Message& message) const;
  [[nodiscard]] bool covers(Seq seq, const Message& message) const;
  [[nodiscard]] bool covers_the_log() const;
  /// Whether that message is parked, and would still be after a crash.
  [[nodiscard]] bool keeps_durably(const std::string& id) const;

 private:
  struct Sickness {
    SickRoute route{};
    Instant since{};
  };
  struct State {
    std::vector<detail::Position> positions{};
    ModelParked parked;
    std::map<std::pair<int, std::string>, Sickness> sick_routes{};  ///< by lane and name
  };
  struct Holder {
    std::string relay{};
    std::string token{};
    Instant expires_at{};
  };

  [[nodiscard]] ModelParked::InLane in_lane_of(const detail::Lease& lease) const;
  void store_routes(int lane, const detail::Checkpoint& checkpoint);
  detail::Position with_pages(int lane, const detail::Position& position);
  void finish_operator_change();

  Timeline& time_;
  Witness& witness_;
  ModelOutbox& outbox_;
  detail::DestinationRecord destination_;
  std::function<void()> on_checkpoint_;
  std::int64_t operator_changes_ = 0;
  bool paused_ = false;
  std::map<int, std::map<Seq, std::vector<detail::Range>>> gap_pages_;  ///< by lane
  State state_;
  Auditor auditor_{time_, witness_, state_.parked};
  std::optional<State> durable_;  ///< what a crash goes back to, if that is not `state_`
  std::map<int, Holder> leases_;
  std::map<int, std::map<std::string, Instant>> candidacies_;
  int tokens_ = 0;
};

}  // namespace postrider::simulation
