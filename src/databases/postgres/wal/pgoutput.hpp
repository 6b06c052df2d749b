#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "databases/wal.hpp"

namespace postrider::postgres {

/// Reads the packets of a replication stream, in version 1 of pgoutput. There is no I/O here.
class Decoder {
 public:
  /// `request` must outlive it. The rows of a table whose id `is_wanted` refuses are passed over.
  Decoder(const detail::WalRequest& request, std::function<bool(std::int64_t)> is_wanted)
      : request_(request), is_wanted_(std::move(is_wanted)) {}

  /// Throws IntegrityError for a packet that is cut short. A column that a row lacks is NULL.
  std::optional<detail::Wal::Event> read(std::string_view packet);

  /// Whether the server has asked for a status since the last call.
  bool take_request() { return std::exchange(is_asked_, false); }

  /// A column that the last row lacked, or nothing.
  [[nodiscard]] std::string_view lacking_column() const { return lacking_column_; }

 private:
  class Reader;

  struct Column {
    std::size_t place = 0;  ///< among the cells of an insert
    std::uint64_t type = 0;
  };

  /// A table as it was when the rows that follow were inserted.
  struct Relation {
    bool is_wanted = false;
    std::vector<std::optional<Column>> columns{};  ///< for each that was asked for
  };

  void read_type(Reader& packet);
  void read_relation(Reader& packet);
  std::optional<detail::Wal::Event> read_insert(Reader& packet);

  const detail::WalRequest& request_;
  std::function<bool(std::int64_t)> is_wanted_;
  std::map<std::uint64_t, Relation> relations_;
  std::map<std::uint64_t, std::uint64_t> base_types_;   ///< of the domains over types that matter
  std::vector<std::optional<std::string_view>> cells_;  ///< here so that it is allocated once
  std::string_view lacking_column_;
  bool in_transaction_ = false;
  bool is_asked_ = false;
};

/// Says that all up to `lsn` is dealt with. With `wants_reply`, the server answers how far it is.
std::string status_packet(std::uint64_t lsn, bool wants_reply);

/// Gives `row` its next value, from PostgreSQL's text of a value of that type.
void add_value(detail::Wal::Event& row, const detail::WalRequest& request, std::uint64_t type,
               std::optional<std::string_view> text);

}  // namespace postrider::postgres
