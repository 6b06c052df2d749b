#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/instant.hpp"
#include "databases/log.hpp"

namespace postrider::detail {

/// Orders what the lanes of a source do. Each is higher than all that were drawn before it.
using Tick = std::uint64_t;

/// What one lane gets of a block, or has read by itself.
struct Portion {
  LogRows found{};
  /// Of a block, whose rows for other lanes are not in `found`: all numbers that had rows,
  /// ascending.
  std::vector<Range> seen{};
  bool lacks_payloads = false;

  /// These two count the rows of other lanes too.
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] Seq last_row() const;

  /// Takes a later read of its own rows in their place.
  void replace_rows(LogRows again);
};

/// One read for several lanes. To each it is what a slow answer to a read of its own would be.
struct Block {
  LogRequest request{};
  CommonRows found{};
  /// Those that were open between the two ticks, if the reader has looked.
  std::optional<std::vector<Writer>> writers{};
  Tick begun = 0;
  Tick read = 0;  ///< drawn before the snapshot was taken
  Instant at{};

  /// Whether it has looked at each number of `wanted`, up to where it was cut short.
  [[nodiscard]] bool covers(const LogRequest& wanted) const;
  /// The answer to `wanted`, as if the destination had no parked rows.
  [[nodiscard]] Portion portion_for(const Claim& claim, const LogRequest& wanted,
                                    Instant now) const;
  /// Of its payloads and headers, and a little for the rest of each row and for each gap.
  [[nodiscard]] std::size_t bytes() const;
};

inline bool is_in_lane(const CommonRow& row, const Claim& claim) {
  return row.lane_number % claim.destination.lanes == claim.lane;
}

}  // namespace postrider::detail
