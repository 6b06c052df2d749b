#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>

#include "databases/log.hpp"
#include "databases/postgres/rows.hpp"

// Decodes what `postrider.read_log` gives while the lease holds.
namespace postrider::postgres {

/// Messages that were read without their payloads.
struct Unfilled {
  std::map<detail::Seq, std::shared_ptr<Message>> messages{};
  std::size_t bytes_in_all = 0;  ///< of the read's payloads, with theirs
};

detail::LogRows to_log_rows(const Rows& rows, detail::Budget budget, Unfilled& unfilled);

/// Without the summaries.
detail::CommonRows to_common_rows(const Rows& rows, detail::Budget budget,
                                  std::span<const detail::Lease> leases);

}  // namespace postrider::postgres
