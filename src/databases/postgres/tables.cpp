#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "databases/postgres/parts.hpp"
#include "databases/postgres/session.hpp"
#include "databases/postgres/wal/access.hpp"
#include "databases/table_dialect.hpp"
#include "databases/table_shape.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

const detail::TableSyntax table_syntax{
    .parked = "postrider.parked",
    .text = "{0}::text",
    .name = R"({0}::text COLLATE "C")",
    .bytes_name = R"((E'\\x' || encode({0}, 'hex')) COLLATE "C")",
    .flag_name = "{0}::integer::text",
    .from_hex = "decode('{0}', 'hex')",
    .is_in_array = "{0} = ANY ({1})",
    .text_size = "octet_length({0}::text)",
    .bytes_size = "octet_length({0})",
    .time_text = "{0}::text",
    .zoned_time = "(statement_timestamp() + {0} * interval '1 ms')",
    .time = "(statement_timestamp() AT TIME ZONE 'UTC' + {0} * interval '1 ms')",
    .is_due = "{0} <= {1}",
    .large_objects = "SELECT oid::text FROM pg_largeobject_metadata WHERE oid IN ({0})",
    .keeps_local_time = sql::keeps_local_time,
    .is_plain = sql::is_plain_table,
    .check_at_once = "SET CONSTRAINTS ALL IMMEDIATE",
    .grantee = "SELECT quote_ident(current_user)",
    .quotes_numbers = true,
    .has_wal = true,
    // The server finds a name that is free.
    .create_index = "CREATE INDEX CONCURRENTLY ON {1} ({2})",
    .create_partitioned_index = "CREATE INDEX ON {1} ({2})"};

std::string text_literal(std::string_view text) {
  std::string quoted = "E'";
  for (const char sign : text) {
    if (sign == '\'' || sign == '\\') quoted += sign;
    quoted += sign;
  }
  return quoted += '\'';
}

std::optional<detail::TableShape> describe_table(detail::TableQueries& queries,
                                                 const std::string& name) {
  const std::string quoted = detail::quote_table(name, '"');
  auto shape =
      detail::read_shape(queries, quoted,
                         {sql::table_storage, sql::table_columns, sql::table_indexes, Row{quoted},
                          fmt::format(fmt::runtime(sql::table_layout), text_literal(quoted))});
  if (shape && shape->storage != detail::TableShape::Storage::view)
    shape->write_order = "age(t.xmin) DESC, t.cmin::text::bigint, t.ctid";
  if (shape && !queries.execute(sql::shows_addresses, {quoted}).rows.empty())
    shape->address = "t.ctid";
  return shape;
}

class PostgresTables final : public detail::Tables {
 public:
  explicit PostgresTables(Server& server) : server_(server) {}

  [[nodiscard]] const detail::TableSyntax& syntax() const override { return table_syntax; }

  [[nodiscard]] std::string address() const override { return server_.target().database; }

  [[nodiscard]] std::string literal(std::string_view text) const override {
    return text_literal(text);
  }

  std::optional<detail::TableShape> describe(const std::string& name) override {
    return describe_table(*this, name);
  }

  // In one round trip.
  Result execute(const std::string& sql, const Row& parameters) override {
    if (sql.find('\0') != std::string::npos) throw UsageError("SQL text cannot hold NUL");
    const std::array<Statement, 3> statements{{
        {.sql = sql::begin_claim, .parameters = claim_settings_},
        {.sql = sql.c_str(), .parameters = parameters, .author = Author::user},
        {.sql = "ROLLBACK"},
    }};
    const ConnectionPool::Borrowed connection = server_.borrow();
    try {
      return connection->begin(Isolation::read_committed, statements)[1].to_result();
    } catch (const Error&) {
      connection->roll_back();
      throw;
    }
  }

  std::unique_ptr<detail::TableTransaction> begin(Purpose purpose) override {
    auto connection = server_.borrow(detail::use_for(purpose));
    if (!connection) return nullptr;
    // FOR UPDATE would need a right that a role which only deletes rows does not have.
    const Isolation isolation = purpose == Purpose::checked_write ? Isolation::repeatable_read
                                                                  : detail::isolation_for(purpose);
    auto session = begin_session(std::move(connection), server_, isolation);
    session->execute(sql::begin_claim, claim_settings_);
    return detail::transaction_of(std::move(session));
  }

  detail::WalAccess& wal() override { return *wal_; }

 private:
  Server& server_;
  const Row claim_settings_{std::to_string(Duration(longest_idle).count())};
  std::unique_ptr<detail::WalAccess> wal_ = make_wal_access(server_);
};

}  // namespace

detail::TableDialect table_dialect() { return {table_syntax, text_literal, describe_table}; }

std::unique_ptr<detail::Tables> make_tables(Server& server) {
  return std::make_unique<PostgresTables>(server);
}

}  // namespace postrider::postgres
