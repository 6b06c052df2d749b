#include "databases/postgres/rows.hpp"

#include <algorithm>
#include <chrono>
#include <new>

namespace postrider::postgres {

bool Rows::is_null(int row, int column) const { return PQgetisnull(get(), row, column) != 0; }

std::string_view Rows::view(int row, int column) const {
  return {PQgetvalue(get(), row, column),
          static_cast<std::size_t>(PQgetlength(get(), row, column))};
}

std::string Rows::text(int row, int column) const { return std::string(view(row, column)); }

std::string Rows::uuid_or_text(int row, int column) const {
  if (PQftype(get(), column) != oid::uuid) return text(row, column);
  constexpr std::string_view digits = "0123456789abcdef";
  std::string spelled(36, '-');
  std::size_t at = 0;
  for (const char byte : view(row, column)) {
    if (at == 8 || at == 13 || at == 18 || at == 23) ++at;
    spelled[at++] = digits[static_cast<unsigned char>(byte) / 16];
    spelled[at++] = digits[static_cast<unsigned char>(byte) % 16];
  }
  return spelled;
}

std::optional<std::string> Rows::optional_text(int row, int column) const {
  if (is_null(row, column)) return std::nullopt;
  return text(row, column);
}

std::int64_t Rows::integer(int row, int column) const {
  const std::string_view bytes = view(row, column);
  if (PQfformat(get(), column) == 0) return Value(bytes).integer();
  std::uint64_t bits = !bytes.empty() && (bytes.front() & 0x80) != 0 ? ~std::uint64_t{0} : 0;
  for (const char byte : bytes) bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<std::int64_t>(bits);
}

bool Rows::boolean(int row, int column) const {
  return view(row, column) == (PQfformat(get(), column) == 0 ? "t" : "\1");
}

Time Rows::time(int row, int column) const {
  using namespace std::chrono;
  constexpr sys_days postgres_epoch = year(2000) / January / 1;
  return postgres_epoch + microseconds(integer(row, column));
}

Value Rows::value(int row, int column) const {
  if (is_null(row, column)) return {};
  switch (PQftype(get(), column)) {
    case oid::boolean:
      return boolean(row, column);
    case oid::int2:
    case oid::int4:
    case oid::int8:
      return integer(row, column);
    case oid::float4:
    case oid::float8:
      return Value(view(row, column)).real();
    case oid::bytea: {
      std::size_t size = 0;
      const auto* const escaped = reinterpret_cast<unsigned char*>(PQgetvalue(get(), row, column));
      const std::unique_ptr<unsigned char, decltype(&PQfreemem)> bytes(
          PQunescapeBytea(escaped, &size), PQfreemem);
      if (!bytes) throw std::bad_alloc();
      return Blob{std::string(reinterpret_cast<const char*>(bytes.get()), size)};
    }
    default:
      return view(row, column);
  }
}

std::size_t Rows::largest_cell() const {
  constexpr std::size_t too_small_to_look = std::size_t{1024} * 1024;
  if (PQresultMemorySize(get()) <= too_small_to_look) return 0;
  int largest = 0;
  for (int row = size(); row-- > 0;) {
    for (int column = PQnfields(get()); column-- > 0;)
      largest = std::max(largest, PQgetlength(get(), row, column));
  }
  return static_cast<std::size_t>(largest);
}

Result Rows::to_result() const {
  Result result;
  const int columns = PQnfields(get());
  for (int column = 0; column < columns; ++column) {
    result.columns.emplace_back(PQfname(get(), column));
  }
  result.rows.reserve(static_cast<std::size_t>(size()));
  for (int row = 0; row < size(); ++row) {
    Row& cells = result.rows.emplace_back();
    cells.reserve(result.columns.size());
    for (int column = 0; column < columns; ++column) cells.push_back(value(row, column));
  }
  for (const std::string_view change : {"INSERT", "UPDATE", "DELETE", "MERGE"}) {
    if (tag().starts_with(change)) result.rows_changed = Value(PQcmdTuples(get())).integer();
  }
  return result;
}

}  // namespace postrider::postgres
