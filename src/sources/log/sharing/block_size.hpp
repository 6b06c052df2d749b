#pragma once

#include <algorithm>
#include <cstddef>

#include "lane/rows.hpp"

namespace postrider::detail {

/// How much a lane reads for all. Each of its siblings should get about as many rows as it would
/// read alone, or their batches shrink and the reads multiply.
class BlockSize {
 public:
  void set_batch_size(std::size_t rows) { most_rows_ = most_batches * rows; }

  /// The lane was given so many rows, with so many bytes of payloads.
  void note(Budget given) {
    if (given.rows > 0) usual_rows_ = usual_bytes * given.rows / (given.bytes + 1);
  }

  /// For a lane that may take `own`, and is one of so many that divide the rows among them.
  [[nodiscard]] Budget for_all(Budget own, std::size_t siblings) const {
    if (own.rows >= most_rows_ || own.rows >= usual_rows_) return {own.rows, own.bytes};
    const std::size_t rows = std::min({own.rows * siblings, most_rows_, usual_rows_});
    const std::size_t bytes = std::min(own.bytes, most_bytes) * rows / own.rows;
    return {rows, std::max(own.bytes, std::min(bytes, most_bytes))};
  }

 private:
  static constexpr std::size_t most_batches = 4;
  static constexpr std::size_t usual_bytes = std::size_t{2} << 20U;
  static constexpr std::size_t most_bytes = std::size_t{16} << 20U;

  std::size_t most_rows_ = 0;
  std::size_t usual_rows_ = 0;  ///< that have `usual_bytes` of payloads
};

}  // namespace postrider::detail
