#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <postrider/destination.hpp>
#include <postrider/transport.hpp>

#include "base/backoff.hpp"
#include "base/instant.hpp"
#include "lane/backlogs.hpp"
#include "lane/checkpoint.hpp"
#include "lane/dispatcher.hpp"
#include "lane/hot_keys.hpp"
#include "lane/read_plan.hpp"
#include "lane/route_reports.hpp"
#include "lane/rows.hpp"
#include "lane/window.hpp"
#include "message/settled.hpp"

namespace postrider::detail {

/// What became of one attempt.
struct Settlement {
  Settled as = Settled::delivered;
  std::shared_ptr<const Message> message{};
  int attempt = 0;
  Instant::duration age{};
  Outcome outcome{};
  Seq seq = 0;
};

/// One lane under one lease, as a state machine without I/O. Its driver carries out each action and
/// hands back the result before it calls anything else. If an action fails, the driver repeats it
/// if it was a checkpoint, and stops the lane. A new one then starts from the stored position.
class Lane {
 public:
  struct Read {
    Budget budget;
  };
  /// Whether the source has rows with other keys than these.
  struct LookPast {
    std::vector<std::string> keys;
  };
  struct Wait {
    Instant until;
  };
  struct Stopped {};
  using Action = std::variant<Read, LookPast, ParkedRequest, Checkpoint, Wait, Stopped>;

  /// `destination` must outlive the lane.
  Lane(const Destination& destination, Random::result_type seed);

  /// When the lane gets the lease: before anything is read, unless it was a guest until then.
  void on_routes(const StoredRoutes& stored, Instant now);
  /// Guests may have added to these.
  void on_backlogs(std::span<const Backlog> backlogs);

  void set_capacity(Capacity capacity) { dispatcher_.flights().set_capacity(capacity); }
  /// Whether `take_parcels` may give any.
  [[nodiscard]] bool may_send(Instant now) const {
    return !stop_deadline_ && dispatcher_.may_depart(now);
  }
  /// Deals with those that are here and not in flight, without sending them. Returns how many.
  std::size_t on_withdrawn(std::span<const Seq> seqs, Instant now);

  std::vector<Parcel> take_parcels(Instant now);
  /// Nothing unless the message is delivered or dropped, or has spent an attempt.
  std::optional<Settlement> on_receipt(const Receipt& receipt, Instant now);

  /// The ticket that the transport has been silent on for too long, if any.
  [[nodiscard]] std::optional<Ticket> overdue(Instant now) const;
  /// The transport is gone, and with it the answers that it owed.
  void on_transport_closed() { dispatcher_.recall(tended_at_); }

  /// What to ask of the source or the ledger now. Call `take_parcels` first.
  Action next_action(Instant now);
  /// Returns the rows that died of a flaw.
  std::vector<Settlement> on_read(const SourceRows& batch, Instant now, bool bell_is_armed = false);
  void on_looked_past(const LookPast& look, bool others_wait, Instant now);
  void on_parked(const ParkedRequest& request, const ParkedRows& batch, Instant now);
  /// After a checkpoint, whose position has so many gaps. Parked rows can be read only while all is
  /// saved, which the next receipt may end, so the request that this gives is for now or never.
  std::optional<ParkedRequest> on_saved(std::size_t gaps, Instant now);
  /// For what is unsaved outside the lane.
  void ask_for_checkpoint() { unsaved_ = true; }

  void wake() { plan_.wake(); }
  /// For the sake of the relay's other lanes. Without memory, its window counts as full.
  void set_out_of_memory(bool is_out) { plan_.set_out_of_memory(is_out); }
  void put_off_poll(Instant until) { plan_.put_off_poll(until); }
  void put_off_saving(Instant until) { save_at_ = std::max(save_at_, until); }
  /// An operator has changed parked rows, or wants the sick routes probed at once.
  void look_at_parked(Instant now);
  /// Sends no more, waits for answers until `deadline`, and saves.
  void stop_by(Instant deadline);

  [[nodiscard]] bool idle() const;
  [[nodiscard]] const std::string& outage() const { return reports_.outage(); }
  [[nodiscard]] Budget memory() const { return window_.used(); }

 private:
  [[nodiscard]] Settlement attempt_of(Seq seq, const Outcome& outcome, Instant now) const;
  Settled charge(Seq seq, const Outcome& outcome, Instant now);
  void put_off(Seq seq, Instant now);
  void offer(std::optional<Seq> seq, Instant now, Offer::Rank if_untried = Offer::Rank::fresh,
             bool is_backlog = false);
  std::optional<Seq> park(const Backlogs::Leaver& leaver);

  [[nodiscard]] Instant tend_at(Instant now) const;
  bool tend(Instant now);
  [[nodiscard]] bool is_crowded(Instant now) const;
  Action next_read(Instant now, Instant next);
  [[nodiscard]] bool has_due_rows(Instant now) const;
  [[nodiscard]] Instant parked_read_at(Instant now) const;
  ParkedRequest parked_request(Instant now);
  [[nodiscard]] bool has_messages() const;
  [[nodiscard]] bool has_news() const;
  [[nodiscard]] bool has_more_than_progress() const;
  Checkpoint save(Instant now);

  const Destination& destination_;
  Random random_;
  Window window_;
  Routes routes_;
  Dispatcher dispatcher_{destination_, window_, routes_};
  Backlogs backlogs_{destination_, routes_, dispatcher_.flights()};
  RouteReports reports_{routes_};
  HotKeys hot_keys_{window_};
  ReadPlan plan_{destination_, window_};

  Instant tended_at_;
  bool has_had_events_ = false;  ///< since then
  bool backlog_went_last_ = false;

  bool unsaved_ = false;
  std::int64_t unsaved_deliveries_ = 0;
  std::vector<Seq> unsaved_drops_;
  std::string saved_outage_;
  Duration progress_delay_{};  ///< by which a checkpoint with nothing else comes after `save_at_`
  Instant save_at_;

  Instant last_delivery_at_;
  std::optional<Instant> stop_deadline_;
};

}  // namespace postrider::detail
