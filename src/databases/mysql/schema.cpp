#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <thread>
#include <vector>

#include "base/log.hpp"
#include "databases/mysql/parts.hpp"
#include "databases/table_shape.hpp"
#include "mysql_sql.hpp"

namespace postrider::mysql {
namespace {

using detail::Role;

/// Each statement ends its line with a semicolon. MySQL commits each change of a schema by itself.
void run_script(Connection& db, std::string_view script, Duration patience) {
  const auto give_up_at = std::chrono::steady_clock::now() + patience;
  for (std::size_t end = 0; (end = script.find(";\n")) != std::string_view::npos;) {
    try {
      db.run(script.substr(0, end));
      script.remove_prefix(end + 2);
    } catch (const TransientError& error) {
      if (error.code() != "1205" && error.code() != "1213") throw;
      if (std::chrono::steady_clock::now() > give_up_at) {
        throw TransientError(
            "an open transaction has used Postrider's tables or views, and the migration must wait "
            "for it. End that transaction, and run migrate again",
            error.code());
      }
      std::this_thread::sleep_for(Duration(250));
    }
  }
}

/// Whether the tables, their own rows and the views are as the last migration left them.
bool is_intact(Connection& db, const std::string& question) try {
  return !db.run(question).rows.empty();
} catch (const SchemaError&) {
  return false;
}

bool is_denial(const DatabaseError& error) {
  constexpr std::array denials{"1044", "1142", "1143", "1227", "1290", "1370"};
  return std::ranges::find(denials, error.code()) != denials.end();
}

class MysqlSchema final : public detail::Schema {
 public:
  explicit MysqlSchema(Server& server) : Schema(sql::statement), server_(server) {}

  void grant(Role role, const std::string& grantee) override {
    check();
    const std::size_t at = grantee.rfind('@');
    const std::string account =
        detail::quote_name(grantee.substr(0, at), '`') + '@' +
        detail::quote_name(at == std::string::npos ? "%" : grantee.substr(at + 1), '`');
    const ConnectionPool::Borrowed db = server_.borrow_for_table();
    try {
      if (db->is_mariadb())
        db->run("SET SESSION sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_CREATE_USER'");
      for (const std::string& grant : grants_for(role))
        db->run(fmt::format("{} TO {}", grant, account));
      if (role == Role::consumer) grant_procedures(*db, account);
    } catch (const DatabaseError& error) {
      if (error.code() != "1133" && error.code() != "1410") throw;
      throw ConfigError(
          fmt::format("there is no user {}. Create it first, with CREATE USER", account));
    }
  }

  bool has_rights(Role role) override { return mysql::has_rights(server_, role); }

  std::vector<detail::Finding> diagnose() override { return examine(server_); }

 private:
  Result look_up(const std::string& question) override {
    return server_.borrow_for_table()->run(question);
  }

  void apply(bool is_current) override {
    make_tables_and_views(is_current);
    try_to_start_seq_at_zero();
    // Only workers and tests need them, so a user who may not make them can do the rest.
    try {
      const ConnectionPool::Borrowed db = server_.borrow_for_table();
      if (db->run(file("later_release")).rows.empty()) replace_procedures(*db, file("procedures"));
    } catch (const DatabaseError& error) {
      if (!is_denial(error)) throw;
      if (is_current) return;
      detail::log({LogLevel::warning,
                   "workers in SQL need procedures; run migrate as a user with CREATE ROUTINE",
                   {}});
    }
  }

  void make_tables_and_views(bool is_current) try {
    const std::string question = file("is_intact");
    const ConnectionPool::Borrowed db = server_.borrow_for_table();
    if (is_current && is_intact(*db, question)) return;
    // The lock and the setting below end with the connection.
    const std::shared_ptr<void> last_use(nullptr, [&](void*) { db->abandon(); });
    const Row lock = db->run(file("lock_migration")).rows.at(0);
    if (lock[0] != Value(1)) throw TransientError("another migration is still under way", "1205");
    if (is_intact(*db, question)) return;
    // Others queue behind a statement that waits for a table.
    db->run("SET SESSION lock_wait_timeout = 1");
    const std::string all = script(0);
    run_script(*db, std::string_view(all).substr(0, all.find(file("begin_procedures"))),
               std::chrono::seconds(lock[1].integer()));
  } catch (const DatabaseError& error) {
    if (!is_current || !is_denial(error)) throw;
  }

  /// It only saves work, so no writer is made to wait for it. Only MariaDB can ask for a lock so.
  void try_to_start_seq_at_zero() {
    const ConnectionPool::Borrowed db = server_.borrow_for_table();
    if (!db->is_mariadb() || db->run(file("seq_starts_null")).rows.empty()) return;
    const std::shared_ptr<void> last_use(nullptr, [&](void*) { db->abandon(); });
    db->run("SET SESSION lock_wait_timeout = 0");
    for (int tries = 0; tries < 100; ++tries) {
      try {
        db->run(file("start_seq_at_zero"));
        return;
      } catch (const DatabaseError& error) {
        if (error.code() != "1205") return;
        std::this_thread::sleep_for(Duration(10));
      }
    }
  }

  [[nodiscard]] std::string assemble(const std::vector<std::string>& migrations) const override {
    return fmt::format("{}{}{}{}{}", fmt::join(migrations, ""), file("finish_migration"),
                       file("begin_procedures"), print_procedures(file("procedures")),
                       file("finish_procedures"));
  }

  Server& server_;
};

}  // namespace

std::unique_ptr<detail::Schema> make_schema(Server& server) {
  return std::make_unique<MysqlSchema>(server);
}

}  // namespace postrider::mysql
