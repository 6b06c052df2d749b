#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lane/checkpoint.hpp"
#include "lane/rows.hpp"

namespace postrider::tables {

using RowIds = std::span<const std::string>;

/// A row that its source knows by a name, and that the ledger cannot copy by itself.
struct NamedRow {
  std::string name{};   ///< tells it from every other row that is unsettled
  detail::Copy copy{};  ///< with a seq only if it is a row of the log
  detail::SourceRow::Kind kind = detail::SourceRow::Kind::ready;
  detail::Age age{};
  std::string_view flaw{};
  std::string address{};  ///< where its table had it, if that makes it cheaper to mark
};

/// That of a parked row. Only a table whose ledger is in another database has digests.
inline std::string name_of(const std::string& row_id, const std::string& digest) {
  return digest + row_id;
}

struct NamedRows {
  std::vector<NamedRow> rows{};
  bool cut_short = false;
  bool wants_checkpoint = false;
};

/// What an application's table is told of a row that was not delivered.
struct Failure {
  std::string row_id{};  ///< its name, until it reaches the table
  int attempts = 0;      ///< those that are new
  std::string error{};
  std::optional<Duration> due_in{};  ///< nothing once it is dead
};

/// What has become of rows, by their names.
struct Results {
  std::vector<std::string> delivered{};
  std::vector<std::string> put_aside{};  ///< parked or withdrawn, and not to be marked
  std::vector<Failure> failures{};
};

}  // namespace postrider::tables
