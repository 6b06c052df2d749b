#pragma once

#include <string>
#include <string_view>
#include <utility>

#include <postrider/database.hpp>
#include <postrider/event.hpp>
#include <postrider/message.hpp>

struct sqlite3;

namespace postrider::sqlite {

/// Uses the file at `path`, in WAL mode with full syncs. Only `migrate` and `transact` create it.
Database open(const std::string& path, const DatabaseOptions& options = {});

/// Adds a message to the transaction that is open on `connection`, and returns its id. Throws
/// UsageError if none is open. Begin it with `BEGIN IMMEDIATE`: a relay writes to the file too.
std::string enqueue(sqlite3* connection, Draft draft);

template <Event E>
std::string enqueue(sqlite3* connection, const E& event, EnqueueOptions options = {}) {
  return enqueue(connection, to_draft(event, std::move(options)));
}

/// `Transaction::inbox_claim`, in the transaction that is open on `connection`.
[[nodiscard]] bool inbox_claim(sqlite3* connection, std::string_view consumer,
                               std::string_view message_id);

}  // namespace postrider::sqlite
