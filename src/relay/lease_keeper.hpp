#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "ledger/ledger.hpp"
#include "sources/source.hpp"

namespace postrider::detail {

/// The one of `candidates` that should serve `lane`. Every relay works out the same.
std::string rightful_relay(Candidates candidates, int lane);

/// Competes for one lane's lease. Where the source is shared, a relay that cannot have the lease
/// works as a guest, and takes the lease when it comes free.
class LeaseKeeper {
 public:
  LeaseKeeper(Ledger& ledger, SourceAdapter& source, Claim claim)
      : ledger_(ledger), source_(source), claim_(std::move(claim)) {}

  /// A lease runs out after three quarters of the setting and a standby looks every eighth, so that
  /// a takeover is over within the whole.
  static Duration time_to_live(const Destination& destination) { return destination.lease * 3 / 4; }
  [[nodiscard]] Duration heartbeat_interval() const {
    return std::min(claim_.ttl / 6, Duration(1000));
  }

  /// Renews the candidacy, and says whether the lane falls to this relay.
  bool stand();
  void withdraw() { ledger_.withdraw(claim_); }

  std::optional<Acquired> acquire();
  /// Each is false if the lease is lost.
  bool renew();
  bool fence();
  void release();

  /// What `stand` tells operators of why this relay gets nowhere; empty if it does.
  std::string& trouble() { return claim_.trouble; }
  [[nodiscard]] const Claim& claim() const { return claim_; }
  /// As `stand` last heard it from the ledger.
  [[nodiscard]] std::int64_t operator_changes() const { return candidates_.operator_changes; }
  [[nodiscard]] bool is_rightful() const;
  [[nodiscard]] LaneStanding standing(bool has_lease) const {
    return {claim_, has_lease ? lease_.token : "", candidates_.relays, operator_changes()};
  }
  /// The last that was acquired.
  [[nodiscard]] const Lease& lease() const { return lease_; }

 private:
  Ledger& ledger_;
  SourceAdapter& source_;
  Claim claim_;
  Lease lease_;
  Candidates candidates_;
};

}  // namespace postrider::detail
