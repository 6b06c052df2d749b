#pragma once

#include "core/relay_store.hpp"
#include "stores/sqlite/file.hpp"

namespace postrider::sqlite {

class RelayStore final : public detail::RelayStore {
 public:
  explicit RelayStore(File& file) : file_(file) {}

  void record(std::span<const detail::WantedDestination> wanted, detail::RecordMode mode) override;
  detail::Candidates stand(const detail::Claim& claim) override;
  void withdraw(const detail::Claim& claim) override;
  std::optional<detail::Acquired> acquire(const detail::Claim& claim) override;
  bool renew(const detail::Lease& lease) override;
  void release(const detail::Lease& lease) override;
  std::optional<detail::LogBatch> read_log(const detail::Lease& lease,
                                           const detail::LogRequest& request) override;
  std::optional<detail::ParkedBatch> read_parked(const detail::Lease& lease,
                                                 const detail::ParkedRequest& request) override;
  std::vector<detail::Writer> open_writers() override;
  bool checkpoint(const detail::Lease& lease, const detail::Checkpoint& checkpoint) override;
  bool is_idle(const std::string& destination) override;

 private:
  File& file_;
};

}  // namespace postrider::sqlite
