#pragma once

#include <libpq-fe.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <postrider/message.hpp>
#include <postrider/sql.hpp>

namespace postrider::postgres {

/// The answer to one statement, in libpq's text or binary format.
class Rows {
 public:
  Rows() = default;
  explicit Rows(PGresult* result) : result_(result) {}

  [[nodiscard]] PGresult* get() const { return result_.get(); }
  [[nodiscard]] bool failed() const { return PQresultStatus(get()) == PGRES_FATAL_ERROR; }
  [[nodiscard]] int size() const { return PQntuples(get()); }
  [[nodiscard]] std::string_view tag() const { return PQcmdStatus(get()); }

  [[nodiscard]] bool is_null(int row, int column) const;
  /// Empty for NULL.
  [[nodiscard]] std::string_view view(int row, int column) const;
  [[nodiscard]] std::string text(int row, int column) const;
  /// Of binary rows. Spelling a UUID here costs a fraction of what it costs the server.
  [[nodiscard]] std::string uuid_or_text(int row, int column) const;
  [[nodiscard]] std::optional<std::string> optional_text(int row, int column) const;
  [[nodiscard]] std::int64_t integer(int row, int column) const;
  [[nodiscard]] bool boolean(int row, int column) const;
  /// Needs the binary format.
  [[nodiscard]] Time time(int row, int column) const;

  /// Needs the text format.
  /// In bytes; zero for a result that is small as a whole.
  [[nodiscard]] std::size_t largest_cell() const;
  [[nodiscard]] Result to_result() const;

 private:
  struct Clear {
    void operator()(PGresult* result) const { PQclear(result); }
  };

  [[nodiscard]] Value value(int row, int column) const;

  std::unique_ptr<PGresult, Clear> result_;
};

/// The ids of built-in types, which never change.
namespace oid {
inline constexpr Oid unknown = 0, boolean = 16, bytea = 17, int8 = 20, int2 = 21, int4 = 23;
inline constexpr Oid float4 = 700, float8 = 701, uuid = 2950;
}  // namespace oid

}  // namespace postrider::postgres
