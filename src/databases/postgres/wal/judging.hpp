#pragma once

#include <optional>
#include <span>

#include "databases/postgres/server.hpp"
#include "databases/wal.hpp"

namespace postrider::postgres {

/// Compares rows from the WAL with those that are parked. Nothing if the lease is lost.
std::optional<detail::Wal::Judgement> judge_rows(Server& server, const detail::Lease& lease,
                                                 std::span<const detail::Wal::Probe> rows);

}  // namespace postrider::postgres
