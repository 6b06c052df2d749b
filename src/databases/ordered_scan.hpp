#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "databases/engine.hpp"
#include "databases/log.hpp"

// How an OrderedLog goes through ranges of numbers.
namespace postrider::detail {

/// For a number that is not beyond the last of them.
bool is_among(const std::vector<Range>& ranges, Seq seq);

/// A backlog leaves many gaps close together, between the rows of other lanes.
std::vector<Range> spans_over(const std::vector<Range>& ranges);

/// Runs `log/kinds` or `log/kinds_and_messages` over what a request has not read.
class UnreadScan {
 public:
  /// Gets each row's cells, and says how many bytes it takes.
  using Take = std::function<std::int64_t(const Row&)>;

  UnreadScan(const Work& work, const LogRequest& request);

  /// Messages of this size cannot overrun the budget together.
  [[nodiscard]] std::int64_t small_bytes() const { return small_bytes_; }

  /// No row of the snapshot is beyond `last`. Returns whether it was cut short.
  [[nodiscard]] bool run(std::string_view path, const Lease& lease, Seq last,
                         const Take& take) const;

 private:
  const Work& work_;
  Budget budget_;
  std::vector<Range> ranges_;
  std::size_t limit_;
  std::int64_t small_bytes_;
};

}  // namespace postrider::detail
