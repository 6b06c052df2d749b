#pragma once

#include "databases/log.hpp"

namespace postrider::test {

/// Counts what is asked of a log.
class WatchedLog final : public detail::Log {
 public:
  explicit WatchedLog(detail::Log& log) : log_(log) {}

  std::optional<detail::LogRows> read(const detail::Lease& lease,
                                      const detail::LogRequest& request) override {
    gaps_asked_for = request.unread.gaps.size();
    return counted(log_.read(lease, request));
  }
  std::optional<detail::CommonRows> read_for_all(std::span<const detail::Lease> leases,
                                                 const detail::LogRequest& request) override {
    return counted(log_.read_for_all(leases, request));
  }
  detail::KeysFound find_other_key(const detail::Lease& lease,
                                   const detail::KeySearch& search) override {
    detail::KeysFound found = log_.find_other_key(lease, search);
    rows_looked_at += found.passed.size();
    return found;
  }
  std::vector<detail::DelayedRun> delayed_runs(detail::Range seqs,
                                               detail::RunLength length) override {
    return log_.delayed_runs(seqs, length);
  }
  [[nodiscard]] bool has_late_commits() const override { return log_.has_late_commits(); }
  std::vector<detail::Writer> open_writers() override {
    ++looks_at_writers;
    return log_.open_writers();
  }
  std::unique_ptr<detail::Doorbell> open_doorbell() override { return nullptr; }

  std::size_t gaps_asked_for = 0;  ///< by the latest read for one lane
  std::size_t reads = 0;
  std::size_t rows_read = 0;
  std::size_t looks_at_writers = 0;
  std::size_t rows_looked_at = 0;

 private:
  template <class Rows>
  std::optional<Rows> counted(std::optional<Rows> found) {
    ++reads;
    if (found) rows_read += found->rows.size();
    return found;
  }

  detail::Log& log_;
};

}  // namespace postrider::test
