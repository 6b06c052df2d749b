#pragma once

#include <cstddef>

#include "databases/delayed_runs.hpp"

namespace postrider::detail {

/// How much a reader of the log does at once. Tests reach with a few rows what takes thousands.
struct LogLimits {
  std::size_t gaps_in_a_page = 60;  ///< PostgreSQL would compress many more
  std::size_t gaps_in_a_read = 2000;
  std::size_t rows_in_a_look = 5000;    ///< for other keys
  std::size_t rows_in_a_skim = 20'000;  ///< for runs of delayed rows
  std::size_t delayed_in_a_lot = 250;   ///< that one checkpoint parks
  RunLength run_length{};
};

}  // namespace postrider::detail
