#pragma once

#include <span>

#include "sources/mapping/mapping.hpp"

// What the relay writes into an application's table.
namespace postrider::tables {

/// Marks or deletes the delivered rows, and notes the failures. A row that is gone or no longer
/// waiting counts as done. Throws an Error that names the cause if a delivered one would be read
/// again. `addresses` are where delivered rows were found; they may be missing or outdated.
void mark_rows(const Mapping& mapping, detail::TableTransaction& transaction, RowIds delivered,
               std::span<const Failure> failures, RowIds addresses = {});

/// For rows that a statement did not find by their ids. Throws an Error if one is waiting all the
/// same, and could never be read or marked by its id.
void require_found_by_id(const Mapping& mapping, detail::TableQueries& queries, RowIds row_ids);

/// Runs each statement that the relay would, on no row. Throws what the database answers.
void try_rights(const Mapping& mapping, detail::TableTransaction& transaction);

/// As `mark_rows`, with the checks of a commit too, for a transaction that will be rolled back.
void try_marking(const Mapping& mapping, detail::TableTransaction& transaction, RowIds row_ids);

}  // namespace postrider::tables
