#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "databases/postgres/wal/coverage.hpp"

namespace postrider::postgres {

/// A destination's replication slot, with the publication of the same name.
class Slot {
 public:
  /// `request` must outlive it. Reads their state.
  Slot(Server& server, std::string destination, const detail::WalRequest& request);
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;

  /// Makes the publication, unless there has been a slot.
  void publish();

  /// Makes the slot unless there has been one. All that commits afterwards is kept for it.
  void create();

  void repair(detail::WalRepair repair);

  /// Why no relay can go on with it.
  [[nodiscard]] std::optional<detail::Finding> fault() const;

  /// Looks again, and throws IntegrityError for a fault.
  void check();

  /// Checks, and publishes the tables that have joined. If it finds no lapse, the slot has carried
  /// every row until now.
  std::vector<Lapse> review();

  /// Why reading the table now cannot make these good. The second throws it as an IntegrityError.
  std::optional<detail::Finding> loss(std::span<const Lapse> lapses);
  void require_no_loss(std::span<const Lapse> lapses);

  /// Takes it from any relay that still has it.
  void take_over();

  /// A commit from before the slot may still be invisible, as while it waits for a standby. Its
  /// locks outlast that.
  void wait_for_writers();

  /// Comes before the slot is confirmed that far. `swept_xid` is for a table that is swept.
  void allow(std::uint64_t lsn, std::optional<std::int64_t> swept_xid);

  [[nodiscard]] const std::string& name() const { return state_.name; }
  [[nodiscard]] bool is_recorded() const { return state_.is_recorded; }
  [[nodiscard]] bool has_backlog() const { return state_.has_backlog; }
  [[nodiscard]] std::uint64_t position() const {
    return static_cast<std::uint64_t>(state_.position);
  }
  /// The oldest transaction that may have written a row which is yet to be sent.
  [[nodiscard]] std::int64_t oldest_xid() const;
  [[nodiscard]] const Publication& publication() const { return publication_; }
  [[nodiscard]] Coverage& coverage() { return coverage_; }

 private:
  struct State {
    std::string name{};
    bool is_recorded = false;
    bool has_backlog = false;
    std::string wal_level{};
    bool exists = false;
    bool is_usable = false;
    std::int64_t position = 0;
    std::int64_t oldest_xid = 0;
  };

  [[nodiscard]] State read_state() const;
  [[nodiscard]] std::optional<detail::Finding> lost() const;
  void refresh();
  bool publish_parts();

  Server& server_;
  std::string destination_;
  bool keeps_rows_;
  // In this order, since what is on record moves before the slot does.
  State state_;
  Publication publication_;
  Coverage coverage_;
};

}  // namespace postrider::postgres
