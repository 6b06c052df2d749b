#include "relay/lease_keeper.hpp"

#include <algorithm>
#include <utility>

namespace postrider::detail {

std::string rightful_relay(Candidates candidates, int lane) {
  if (candidates.relays.empty()) return {};
  std::ranges::sort(candidates.relays);
  const std::size_t turn = std::size_t{candidates.spread} + static_cast<std::size_t>(lane);
  return candidates.relays[turn % candidates.relays.size()];
}

bool LeaseKeeper::stand() {
  candidates_ = ledger_.stand(claim_);
  return is_rightful();
}

bool LeaseKeeper::is_rightful() const {
  if (candidates_.relays.empty()) return false;  // the destination is paused
  return rightful_relay(candidates_, claim_.lane) == claim_.relay || source_.is_shared();
}

std::optional<Acquired> LeaseKeeper::acquire() {
  std::optional<Acquired> acquired = ledger_.acquire(claim_);
  if (!acquired && source_.is_shared()) {
    Claim guest = claim_;
    guest.as_guest = true;
    acquired = ledger_.acquire(guest);
  }
  if (acquired) lease_ = acquired->lease;
  return acquired;
}

bool LeaseKeeper::renew() {
  return lease_.claim.as_guest ? acquire().has_value() : ledger_.renew(lease_);
}

bool LeaseKeeper::fence() {
  if (lease_.claim.as_guest) return true;
  std::optional<Lease> fenced = ledger_.fence(lease_);
  if (fenced) lease_ = std::move(*fenced);
  return fenced.has_value();
}

void LeaseKeeper::release() {
  if (!lease_.claim.as_guest) ledger_.release(lease_);
}

}  // namespace postrider::detail
