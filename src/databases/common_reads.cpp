#include "databases/common_reads.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/transformed.hpp"
#include "databases/cells.hpp"

namespace postrider::detail {

std::set<std::string> destinations_with(std::span<const Lease> leases) {
  std::set<std::string> ids;
  for (const Lease& lease : leases) ids.insert(lease.destination_id);
  return ids;
}

std::vector<std::shared_ptr<const ParkedSummary>> summaries_for(std::span<const Lease> leases,
                                                                std::span<const Row> rows,
                                                                const std::string& life) {
  struct Found {
    std::set<std::string> tokens;
    std::shared_ptr<ParkedSummary> parked = std::make_shared<ParkedSummary>();
    std::size_t keys = 0;
  };
  std::map<std::string, Found> destinations;
  for (const Row& cells : rows) {
    Cells row(cells);
    Found& found = destinations[row.bytes()];
    if (auto token = row.maybe_text()) found.tokens.insert(std::move(*token));
    found.parked->last = std::max(found.parked->last, row.number());
    auto key = row.maybe_text();
    if (key && ++found.keys > most_keys_in_a_summary) found.parked->keys.reset();
    if (key && found.parked->keys) found.parked->keys->insert(std::move(*key));
  }
  return transformed(leases, [&](const Lease& lease) -> std::shared_ptr<const ParkedSummary> {
    const Found& found = destinations[lease.destination_id];
    return found.tokens.contains(lease.token + life) ? found.parked : nullptr;
  });
}

LaneNumbers::LaneNumbers(std::span<const Lease> leases) {
  const auto has_siblings = [](const Lease& lease) { return lease.claim.destination.lanes > 1; };
  if (std::ranges::any_of(leases, has_siblings)) hash_.emplace();
}

}  // namespace postrider::detail
