#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <postrider/database.hpp>

#include "databases/engine.hpp"
#include "databases/postgres/connection.hpp"
#include "databases/shared_pool.hpp"

namespace postrider::postgres {

/// The WAL is confirmed, or a row marked, once its parked copy has committed. Writes that can
/// afford to be forgotten turn this off again.
inline constexpr const char* wait_for_disk = "SELECT postrider.commit_durably()";

/// Runs the statements of relays and operators, at READ COMMITTED, on a few connections that
/// `transact` does not use. Thread-safe.
class Server final : public detail::Engine {
 public:
  using Caller = detail::Caller;
  using Use = detail::ConnectionShare::Use;

  struct Call {
    const char* sql = "";
    std::vector<Value> parameters{};
  };

  Server(const std::string& url, const DatabaseOptions& options);

  [[nodiscard]] const char* statement(std::string_view path) const override;
  detail::Work begin_read(Caller caller) override;
  detail::Work begin_write() override;
  detail::Work begin_turn(Caller caller) override;
  detail::Work begin_heartbeat(Caller caller) override;
  void record_rollbacks() override;
  detail::Seq last_seq(const detail::Work& work) override;

  /// The statement with which each script starts.
  [[nodiscard]] std::string opening(Connection& connection, Caller caller) const;

  /// Each of these four is one transaction in one round trip. `read` gives binary rows.
  Rows read(Caller caller, const Call& call) { return query(caller, call, true); }
  /// The second call sees all that the first did, and gives text.
  std::pair<Rows, Result> read_both(Caller caller, const Call& first, const Call& second);
  Result report(const std::string& sql, std::vector<Value> parameters);

  /// Needs the primary. The server commits without another word from us, so a frozen process keeps
  /// no lock. Returns the last call's rows, in the text format.
  Rows write(std::span<const Call> calls, Caller caller = Caller::relay);
  Rows write(const Call& call) { return write(std::span(&call, 1)); }

  /// Null only if it is for keeping, and the bound has no room for that.
  ConnectionPool::Borrowed borrow(Use use = Use::brief) { return pool_.borrow(use); }
  detail::SharedPool<Connection>& pool() { return pool_; }
  [[nodiscard]] const detail::ConnectionShare& share() const { return pool_.share(); }

  /// A connection outside the pool and the bound.
  [[nodiscard]] std::unique_ptr<Connection> connect(
      Connection::Purpose purpose = Connection::Purpose::statements) const;

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] Duration timeout() const { return options_.timeout; }

 private:
  [[nodiscard]] Call enter(Caller caller) const;
  Rows query(Caller caller, const Call& call, bool binary_rows);
  std::vector<Rows> query_all(Caller caller, std::vector<Statement> statements);

  Target target_;
  DatabaseOptions options_;
  detail::SharedPool<Connection> pool_;
};

}  // namespace postrider::postgres
