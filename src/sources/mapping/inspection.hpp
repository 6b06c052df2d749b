#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "operations/source_admin.hpp"
#include "sources/mapping/mapped_table.hpp"

// What operators learn of an application's table, however it is read.
namespace postrider::tables {

/// For a destination that has that start, unless it is on record with a delivery.
Stage stage_of(const detail::Reports& reports, std::optional<Start> start);

/// Adds the `rows` that are chosen.
void add_backlog(const Mapping& mapping, const Select& rows, const Row& parameters,
                 DestinationStatus& status);

/// As `SourceInspector::add_waiting`, for a table in its ledger's database.
void add_waiting_rows(const Mapping& mapping, const std::string& destination_id,
                      DestinationStatus& status, std::int64_t most_rows);

/// Why the connected role could not read the table or mark its first waiting rows, if it could not.
/// It tries, and rolls back.
std::optional<detail::Finding> marking_problem(const Mapping& mapping);

/// What `doctor` says of the table, and then what `more` finds if the table fits.
std::vector<detail::Finding> diagnose(
    detail::Tables& tables, const Table& table, Stage stage,
    const std::function<std::vector<detail::Finding>(const Mapping&)>& more = {});

}  // namespace postrider::tables
