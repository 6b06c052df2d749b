#pragma once

#include <optional>
#include <string_view>

#include "databases/mysql/connection.hpp"

// Those who number messages take turns, and so do those who write to the ledger. Each turn is the
// lock on a table's only row, which no application waits for, and lasts as long as the transaction.
// Whoever needs both takes the turn to number first.
namespace postrider::mysql {

/// Each gives the highest number so far. The second gives nothing if another has the turn.
detail::Seq wait_to_number(Connection& db);
std::optional<detail::Seq> try_to_number(Connection& db);

void wait_to_write(Connection& db);

[[noreturn]] void throw_row_deleted(std::string_view table);

}  // namespace postrider::mysql
