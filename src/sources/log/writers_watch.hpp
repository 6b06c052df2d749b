#pragma once

#include <optional>
#include <vector>

#include "base/instant.hpp"
#include "sources/log/log_cursor.hpp"
#include "sources/log/sharing/shared_reads.hpp"

namespace postrider::detail {

/// Tells a cursor which writers are open, from looks of its own and from those of other lanes.
class WritersWatch {
 public:
  WritersWatch(Log& log, LogCursor& cursor, SharedReads& shared, std::size_t gaps_in_a_read)
      : log_(log), cursor_(cursor), shared_(shared), gaps_in_a_read_(gaps_in_a_read) {}

  /// Before a read of these gaps. Gives the writers if it was time to look.
  std::optional<std::vector<Writer>> look_if_due(std::span<const Range> gaps, Instant now);
  /// Takes over the look that came with a block, if the cursor could have made it.
  void learn_from(const Block& block);

  /// A read that begins after this tick is later than every look.
  [[nodiscard]] Tick looked_by() const { return looked_by_; }

 private:
  [[nodiscard]] Duration interval_for(std::span<const Range> gaps) const;

  Log& log_;
  LogCursor& cursor_;
  SharedReads& shared_;
  std::size_t gaps_in_a_read_;
  Instant looked_at_ = Instant::min();
  Tick looked_by_ = 0;
};

}  // namespace postrider::detail
