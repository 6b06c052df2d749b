#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <postrider/sql.hpp>

#include "base/digest.hpp"
#include "databases/log.hpp"

// What each database needs for `Log::read_for_all`.
namespace postrider::detail {

inline constexpr std::size_t most_keys_in_a_summary = 50;

/// Their ids.
std::set<std::string> destinations_with(std::span<const Lease> leases);

/// Each row has a destination's id, and one of these three: a valid token, which ends in `life`;
/// the highest number that is parked; a key. More than `most_keys_in_a_summary` are many.
std::vector<std::shared_ptr<const ParkedSummary>> summaries_for(std::span<const Lease> leases,
                                                                std::span<const Row> rows,
                                                                const std::string& life = {});

/// Gives `CommonRow::lane_number`, which costs a relay far less than it costs a server.
class LaneNumbers {
 public:
  explicit LaneNumbers(std::span<const Lease> leases);

  Seq of(Seq seq, std::optional<std::string_view> key) {
    return key && hash_ ? Seq{(*hash_)(*key)} : seq;
  }

 private:
  std::optional<ShortSha256> hash_;  ///< unless every destination has one lane
};

}  // namespace postrider::detail
