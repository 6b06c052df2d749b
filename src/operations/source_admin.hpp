#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <postrider/database.hpp>

#include "databases/store.hpp"
#include "ledger/destination_record.hpp"
#include "operations/operations.hpp"
#include "operations/pruning.hpp"
#include "operations/reports.hpp"
#include "operations/source_access.hpp"

namespace postrider::detail {

struct SourceSkip;

/// What operators can learn from a source itself, and not from its ledger. Thread-safe.
class SourceInspector {
 public:
  virtual ~SourceInspector() = default;

  /// Adds what waits outside the log and is not parked, counting up to so many rows.
  virtual void add_waiting(const std::string& destination_id, DestinationStatus& status,
                           std::int64_t most_rows) = 0;

  /// Whether the destination may have messages that are in neither the log nor the ledger.
  virtual bool may_hold_uncounted(const DestinationRecord& destination) = 0;

  /// Gives up what waits outside the log and the ledger, and returns how much it could count.
  virtual std::int64_t skip_waiting(const SourceSkip& /*skip*/) { return 0; }

  /// For `doctor`.
  virtual std::vector<Finding> diagnose() = 0;
};

/// All that operators read and change about one source. A relay's lanes do not see it. Thread-safe.
class SourceAdmin {
 public:
  /// `state` has the ledger. The log that is polled needs no inspector.
  explicit SourceAdmin(Database state, SourceIdentity identity = {},
                       std::shared_ptr<SourceInspector> inspector = nullptr)
      : state_(std::move(state)),
        identity_(std::move(identity)),
        inspector_(std::move(inspector)) {}
  SourceAdmin(const SourceAdmin&) = delete;
  SourceAdmin& operator=(const SourceAdmin&) = delete;

  [[nodiscard]] const SourceIdentity& identity() const { return identity_; }
  [[nodiscard]] SourceInspector* inspector() const { return inspector_.get(); }

  /// Of the database that has the ledger.
  [[nodiscard]] Store& store() const { return store_of(state_); }
  [[nodiscard]] Schema& schema() const { return store().schema(); }

  [[nodiscard]] const Reports& reports() const { return reports_; }
  [[nodiscard]] const Operations& operations() const { return operations_; }
  [[nodiscard]] const Pruning& pruning() const { return pruning_; }

 private:
  Database state_;
  SourceIdentity identity_;
  std::shared_ptr<SourceInspector> inspector_;
  Reports reports_{store().engine(), identity_, inspector_.get()};
  Operations operations_{store().engine(), identity_};
  Pruning pruning_{store().engine(), identity_};
};

}  // namespace postrider::detail
