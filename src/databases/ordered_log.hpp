#pragma once

#include "databases/engine.hpp"
#include "databases/log.hpp"

namespace postrider::detail {

/// A log whose rows get their numbers in the order of commit, as on SQLite and MySQL.
class OrderedLog : public Log {
 public:
  explicit OrderedLog(Engine& engine) : engine_(engine) {}

  std::optional<LogRows> read(const Lease& lease, const LogRequest& request) override;
  std::optional<CommonRows> read_for_all(std::span<const Lease> leases,
                                         const LogRequest& request) override;
  KeysFound find_other_key(const Lease& lease, const KeySearch& search) override;
  std::vector<DelayedRun> delayed_runs(Range seqs, RunLength length) override;
  /// A new number is above all that a reader has seen, so no gap fills later.
  [[nodiscard]] bool has_late_commits() const override { return false; }
  std::vector<Writer> open_writers() override { return {}; }
  std::unique_ptr<Doorbell> open_doorbell() override { return nullptr; }

 private:
  Engine& engine_;
};

}  // namespace postrider::detail
