#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <postrider/destination.hpp>
#include <postrider/relay.hpp>

#include "base/backoff.hpp"
#include "base/instant.hpp"
#include "lane/lane.hpp"
#include "relay/checkpoint_writer.hpp"
#include "relay/doorbell_watch.hpp"
#include "relay/lane_memory.hpp"
#include "relay/lane_reporter.hpp"
#include "relay/lease_keeper.hpp"
#include "relay/mailbox.hpp"
#include "relay/send_watch.hpp"

namespace postrider::detail {

struct LaneSetup {
  std::string source{};
  SourceIdentity identity{};
  Destination destination{};
  int lane = 0;
  std::string relay{};
  Duration shutdown_grace{};
  Random::result_type seed = 1;
  /// Runs before the lane first uses the database, and again until it does not throw.
  std::function<void()> prepare = [] {};
  DeadLetterHook on_dead_letter{};
  std::shared_ptr<LaneMeter> meter{};
  std::shared_ptr<Traffic> traffic = std::make_shared<Traffic>();
  std::shared_ptr<MemoryBudget> memory = std::make_shared<MemoryBudget>(RelayOptions().max_memory);
};

/// Carries out a Lane's actions on its source, its ledger and its transport, while it has the
/// lease. A lane sends only once it has written a checkpoint. After any failure it sends no more,
/// and stays until its progress is saved or its lease is lost, so that no fault makes it repeat
/// messages over and over.
class LaneDriver {
 public:
  LaneDriver(Ledger& ledger, SourceAdapter& source, LaneSetup setup);

  /// Does a little work. Returns when to call again if no mail comes first; nothing once ended.
  std::optional<Instant> step(Instant now);

  Mailbox& mailbox() { return mailbox_; }
  [[nodiscard]] const LaneReporter& reporter() const { return reporter_; }
  /// Thread-safe, as are the two above.
  [[nodiscard]] bool has_lease() const { return has_lease_; }
  [[nodiscard]] Budget memory() const { return term_ ? term_->lane.memory() : Budget{}; }

 private:
  /// All that lasts as long as one lease.
  struct Term {
    Term(Ledger& ledger, std::unique_ptr<SourceReader> opened, const Destination& destination,
         Random::result_type seed)
        : reader(std::move(opened)), writer(ledger, *reader), lane(destination, seed) {}

    std::unique_ptr<SourceReader> reader;
    CheckpointWriter writer;
    Lane lane;
    std::uint32_t replay_mark = 0;
    std::int64_t operator_changes = 0;  ///< that the lane has heard of
    bool has_read = false;
    bool has_read_under_bell = false;  ///< the last time
    bool has_failed = false;           ///< so it only saves what it has settled, and ends
    bool is_ending = false;
    bool starts_again = false;  ///< as soon as it has ended
  };

  std::optional<Instant> work(Instant now);
  std::optional<Instant> back_off(const std::exception& error, Instant now);
  void read_mail(Instant now);
  void report_state();
  void heartbeat(Instant now);
  bool stand();
  bool keep_lease(Instant now);
  void begin_lane(const Acquired& acquired, Instant now);
  void stop_lane(Instant now, Duration grace);
  void save(Instant now);
  bool store_checkpoint(Instant now);
  void end_lane(Instant now);
  [[nodiscard]] Capacity capacity() const;
  void send(Instant now);
  void give_up_transport(const Receipt& receipt, Instant now);
  void settle_receipts(Instant now);
  void check_topic(Outcome& outcome);
  void settle(const Receipt& receipt, Instant now);
  Instant perform(Lane::Action action, Instant now);
  void lose_lease(Instant now);
  void close_transport();
  void drop_lane();

  void count_memory(Instant now);
  void give_way_if_asked(Instant now);
  /// Each is false if the lease is lost.
  bool read_source(Budget budget, Instant now);
  bool read_parked(ParkedRequest request, Instant now);

  [[nodiscard]] bool may_rest() const;
  Instant rest_if_idle(Instant now, Instant next);
  [[nodiscard]] Instant next_look_at_doorbell(Instant now) const;
  [[nodiscard]] bool may_rest_on(Instant now) const;
  void end_rest(Instant now);

  Ledger& ledger_;
  SourceAdapter& source_;
  LaneSetup setup_;
  LeaseKeeper keeper_;
  Random random_;
  LaneReporter reporter_;
  SendWatch watch_;
  Mailbox mailbox_;
  LaneMemory memory_;
  std::shared_ptr<RestingLanes::Rest> rest_;
  Instant rests_until_;

  std::optional<Term> term_;
  std::atomic<bool> has_lease_ = false;
  std::unique_ptr<Transport> transport_;  ///< after the mailbox, which it posts to until it ends
  std::deque<Receipt> receipts_;
  Instant heartbeat_at_;
  Instant lease_ends_at_;
  bool has_just_failed_ = false;  ///< no heartbeat has succeeded since
  int database_failures_ = 0;
  bool stopping_ = false;
};

}  // namespace postrider::detail
