#pragma once

#include <memory>
#include <optional>

#include "databases/engine.hpp"
#include "databases/log.hpp"
#include "sources/log/log_reader.hpp"
#include "sources/source.hpp"

namespace postrider::detail {

/// Postrider's own log, which is polled. Its position is the numbers that are dealt with, and the
/// ledger copies a parked message from it.
class LogSource final : public SourceAdapter {
 public:
  /// `log` is in the ledger's database, as is the table of endpoints, which `endpoints` reaches.
  LogSource(Log& log, std::shared_ptr<Ledger> ledger, LogLimits limits = {},
            Engine* endpoints = nullptr,
            std::shared_ptr<SharedReads> shared = std::make_shared<SharedReads>())
      : log_(log),
        ledger_(std::move(ledger)),
        limits_(limits),
        endpoints_(endpoints),
        shared_(std::move(shared)) {}

  void record(std::span<const WantedDestination> wanted, RecordMode mode) override {
    ledger_->record(wanted, mode);
  }
  std::unique_ptr<SourceReader> open(const Acquired& acquired) override;
  bool is_idle(const DestinationRecord& destination) override {
    return ledger_->is_idle(destination);
  }
  std::unique_ptr<Doorbell> open_doorbell() override { return log_.open_doorbell(); }
  void note_commit() override { shared_->note_commit(); }

 private:
  Log& log_;
  std::shared_ptr<Ledger> ledger_;
  LogLimits limits_;
  Engine* endpoints_;
  std::shared_ptr<SharedReads> shared_;
};

}  // namespace postrider::detail
