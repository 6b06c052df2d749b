#include <algorithm>
#include <atomic>
#include <utility>

#include "databases/odbc/connection.hpp"
#include "databases/pool.hpp"
#include "databases/table_dialect.hpp"

namespace postrider::odbc {
namespace {

using Connections = detail::Pool<Connection>;

/// SQL Server locks the whole table once a statement holds 5,000 locks on one index, and a row may
/// take one for itself and one for its page.
constexpr std::size_t most_rows_in_a_statement = 1000;

/// Every server gets SQL Server's limits, so that the tests run what they call for.
detail::TableDialect within_limits(detail::TableDialect dialect) {
  dialect.syntax.most_ids = most_rows_in_a_statement;
  dialect.syntax.has_snapshots = false;
  dialect.syntax.has_wal = false;
  dialect.syntax.is_in_array = "";
  if (*dialect.syntax.keep_as_read == '\0') dialect.syntax.keep_as_read = " FOR UPDATE";
  return dialect;
}

/// No value is bound, so no statement comes near the limit of 2,100 parameters. Only the queries of
/// the catalogue have any, which are names.
std::string with_literals(const std::string& sql, const Row& parameters,
                          const detail::TableDialect& dialect) {
  if (parameters.empty()) return sql;
  std::string text;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    if (sql[at] != '$') {
      text += sql[at];
      continue;
    }
    const Value& value = parameters.at(static_cast<std::size_t>(sql.at(++at) - '1'));
    text += value.is_null() ? "NULL" : dialect.literal(value.text());
  }
  return text;
}

class OdbcTransaction final : public detail::TableTransaction {
 public:
  /// `place` is kept until the connection has gone back.
  OdbcTransaction(std::shared_ptr<void> place, Connections::Borrowed connection,
                  const detail::TableDialect& dialect)
      : place_(std::move(place)), connection_(std::move(connection)), dialect_(dialect) {
    connection_->begin();
  }
  ~OdbcTransaction() override { connection_->roll_back(); }

  Result execute(const std::string& sql, const Row& parameters) override {
    return connection_->execute(with_literals(sql, parameters, dialect_));
  }
  void commit() override { connection_->commit(); }

 private:
  std::shared_ptr<void> place_;
  Connections::Borrowed connection_;
  const detail::TableDialect& dialect_;
};

class OdbcTables final : public detail::Tables {
 public:
  OdbcTables(Settings settings, const detail::TableDialect& dialect)
      : settings_(std::move(settings)), dialect_(within_limits(dialect)) {}

  [[nodiscard]] const detail::TableSyntax& syntax() const override { return dialect_.syntax; }
  [[nodiscard]] std::string address() const override { return settings_.address(); }
  [[nodiscard]] std::string literal(std::string_view text) const override {
    return dialect_.literal(text);
  }

  std::optional<detail::TableShape> describe(const std::string& name) override {
    return dialect_.describe(*this, name);
  }

  Result execute(const std::string& sql, const Row& parameters) override {
    return connections_.borrow()->execute(with_literals(sql, parameters, dialect_));
  }

  std::unique_ptr<detail::TableTransaction> begin(Purpose purpose) override {
    if (purpose == Purpose::snapshot) return nullptr;
    std::shared_ptr<void> place;
    if (purpose == Purpose::first_claim || purpose == Purpose::further_claim) {
      const int claims = ++claims_;
      place = std::shared_ptr<void>(nullptr, [this](void* /*nothing*/) { --claims_; });
      if (claims > size_ / 2) return nullptr;  // brief calls must always have their turn
    }
    return std::make_unique<OdbcTransaction>(std::move(place), connections_.borrow(), dialect_);
  }

 private:
  const Settings settings_;
  const detail::TableDialect dialect_;
  /// A reader may look at the table while it has a transaction open.
  const int size_ = std::max(settings_.options.max_connections.value_or(10), 2);
  std::atomic<int> claims_ = 0;
  Connections connections_{size_, settings_.options.timeout,
                           [this] { return std::make_unique<Connection>(settings_); }};
};

}  // namespace

std::shared_ptr<detail::Tables> open_tables(const std::string& url, const DatabaseOptions& options,
                                            Server server, const detail::TableDialect& dialect) {
  return std::make_shared<OdbcTables>(Settings::parse(url, options, server), dialect);
}

}  // namespace postrider::odbc
