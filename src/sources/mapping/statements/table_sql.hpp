#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "databases/table_syntax.hpp"
#include "databases/tables.hpp"
#include "sources/mapping/values.hpp"

namespace postrider::tables {

/// A pattern of a TableSyntax, with its parts.
template <class... Parts>
std::string filled(const char* pattern, const Parts&... parts) {
  return fmt::format(fmt::runtime(pattern), parts...);
}

enum class Locking : std::uint8_t {
  usual,  ///< none, and the rows that are being written may be left out if they have no order
  exact,  ///< none, and every row is read
  keep,   ///< the rows stay as they were read, or the transaction fails
  claim,  ///< locks them, and passes over those that are locked
};

/// The same condition, in a form that a planner neither estimates nor looks for an index for.
inline std::string only_tested(const std::string& condition) {
  return "CASE WHEN " + condition + " THEN 1 END IS NOT NULL";
}

/// The parts of a SELECT.
struct Select {
  std::vector<std::string> cells{"1"};
  std::string from{};                ///< empty for the table
  std::string index{};               ///< through which the table is read; empty for any
  std::vector<std::string> where{};  ///< all must hold
  std::string arrangement{};         ///< GROUP BY and ORDER BY, after a space
  std::optional<std::size_t> limit{};
  std::size_t offset = 0;
  Locking locking = Locking::usual;
};

/// One application's table as it was when this was made, and the pieces of SQL about its columns.
/// The table is called `t` in them.
class TableSql {
 public:
  /// Throws ConfigError if there is no such table.
  TableSql(detail::Tables& tables, std::string name, bool has_key);

  [[nodiscard]] detail::Tables& tables() const { return tables_; }
  [[nodiscard]] const detail::TableSyntax& syntax() const { return tables_.syntax(); }
  [[nodiscard]] const detail::TableShape& shape() const { return shape_; }

  /// Throws ConfigError if there is none.
  [[nodiscard]] const Column& column(const std::string& name) const;
  /// Whether `as_name` may spell its values as `\x` and hex digits.
  [[nodiscard]] bool may_hold_bytes(const std::string& name) const;

  [[nodiscard]] std::string select(const Select& parts) const;
  /// The same in parentheses, as a part of another.
  [[nodiscard]] std::string nested(const Select& parts) const;
  /// An UPDATE of those rows, or a DELETE if there are no assignments.
  [[nodiscard]] std::string change(const Select& rows,
                                   const std::vector<std::string>& assignments) const;
  /// Runs it in a transaction of its own.
  [[nodiscard]] std::vector<Row> rows(const Select& parts) const;

  [[nodiscard]] std::string quoted(const std::string& name) const;
  /// A pattern of the syntax, for that column.
  [[nodiscard]] std::string spell(const char* pattern, const std::string& name) const;
  [[nodiscard]] std::string as_name(const std::string& name) const;
  /// The time that far from now, for that column; with a zone if it has no name.
  [[nodiscard]] std::string time_for(const std::string& name, Duration from_now) const;
  [[nodiscard]] std::string clock() const { return filled(syntax().time_text, time_for("", {})); }
  /// Whether `as_name` of the column is one of `names`, in a form that can use its index.
  [[nodiscard]] std::string among(const std::string& name,
                                  std::span<const std::string> names) const;
  /// Whether rows can be found by the `address` of their shape, and whether `t` is at one of these.
  [[nodiscard]] bool has_addresses() const;
  [[nodiscard]] std::string is_at(std::span<const std::string> addresses) const;
  /// Whether an index that has every row starts with that column.
  [[nodiscard]] bool is_indexed(const std::string& name) const;
  /// In as many parts as it takes for one statement to name each.
  [[nodiscard]] std::vector<std::span<const std::string>> in_parts(
      std::span<const std::string> names) const;
  /// The literals of `texts`, with commas.
  [[nodiscard]] std::string list(std::span<const std::string> texts) const;

 private:
  [[nodiscard]] std::string is_in_array(const std::string& cell,
                                        std::span<const std::string> texts) const;
  [[nodiscard]] std::string query(const Select& parts) const;
  [[nodiscard]] std::string table_with(const std::string& index, Locking locking) const;
  [[nodiscard]] std::string_view spelling_of(Locking locking) const;

  detail::Tables& tables_;
  std::string name_;
  detail::TableShape shape_;
  bool has_key_;
};

/// Whether the role lacks a right.
bool is_denial(const DatabaseError& error);

}  // namespace postrider::tables
