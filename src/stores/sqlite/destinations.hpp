#pragma once

#include <span>
#include <string>

#include "core/destination_record.hpp"
#include "core/position.hpp"
#include "stores/sqlite/statement.hpp"

// Destinations' records and their lanes' positions, inside the caller's transaction.
namespace postrider::sqlite {

void record_destinations(Executor& db, std::span<const detail::WantedDestination> wanted,
                         detail::RecordMode mode);

/// Throws ConfigError unless this is what the database has on record.
void require_recorded(Executor& db, const detail::DestinationRecord& record);
[[noreturn]] void throw_not_recorded(const std::string& destination);

detail::Position load_position(Executor& db, const std::string& destination, int lane);
void store_position(Executor& db, const std::string& destination, int lane,
                    const detail::Position& position, const std::string& outage = {},
                    std::int64_t delivered = 0);

/// Where a destination that starts from the oldest message begins.
detail::Seq pruned_through(Executor& db);

/// The highest seq ever committed. Throws IntegrityError if a row got round the table's guard, or
/// if `passed`, which a lane has reached, is beyond it.
detail::Seq checked_last_seq(Executor& db, detail::Seq passed = 0);

}  // namespace postrider::sqlite
