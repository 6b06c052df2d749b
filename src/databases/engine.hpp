#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include <postrider/message.hpp>
#include <postrider/sql.hpp>

#include "databases/cells.hpp"
#include "lane/position.hpp"

// The one way in which shared code reaches a database. A statement is named by its path: in each
// database's folder, "reports/audit" is sql/reports/audit.sql, with the same parameters and
// columns. A file may leave parameters unused. It may hold several statements, each ending its line
// with a semicolon, of which the last gives the result; or only a comment, and then it gives no
// rows.
namespace postrider::detail {

/// A transaction for one thread, which rolls back unless it is committed.
class Work {
 public:
  using Take = std::function<bool(const Row&)>;

  /// What a database does for a Work. `sql` is the text of a file.
  class Driver {
   public:
    virtual ~Driver() = default;

    virtual Result query(std::string_view sql, const Row& parameters) = 0;
    virtual void scan(std::string_view sql, const Row& parameters, const Take& take);
    virtual void defer(std::string_view sql, const Row& parameters);
    virtual void only_if(std::string_view sql, const Row& parameters);
    virtual Result finish(std::string_view sql, const Row& parameters);
    /// False if `only_if` was not met.
    virtual bool commit() = 0;
    virtual Headers read_headers(const std::string& json) { return stored_headers(json); }
    [[nodiscard]] virtual std::string life() const { return {}; }

   protected:
    bool is_called_off = false;
  };

  /// The text of the file at a path. Throws UsageError if there is none.
  using Statements = const char* (*)(std::string_view path);

  Work(Statements statements, std::unique_ptr<Driver> driver)
      : text_(statements), driver_(std::move(driver)) {}

  Result query(std::string_view path, const Row& parameters = {}) const {
    return driver_->query(text_(path), parameters);
  }
  [[nodiscard]] bool finds_row(std::string_view path, const Row& parameters = {}) const {
    return !query(path, parameters).rows.empty();
  }
  /// Passes rows on while `take` returns true. It may run other statements, but change nothing.
  void scan(std::string_view path, const Row& parameters, const Take& take) const {
    driver_->scan(text_(path), parameters, take);
  }

  /// For a statement whose result is not wanted. It has run by the next `query` or the commit.
  /// PostgreSQL gets a Work without a `query` as one script, so that a frozen process keeps no
  /// lock. Where SQL cannot raise an error, a row with the column `problem` throws IntegrityError.
  void defer(std::string_view path, const Row& parameters = {}) const {
    driver_->defer(text_(path), parameters);
  }

  /// Starts a Work that only defers. Unless the statement gives true, nothing after it happens.
  void only_if(std::string_view path, const Row& parameters) const {
    driver_->only_if(text_(path), parameters);
  }

  /// False if `only_if` was not met.
  bool commit() const { return driver_->commit(); }

  /// Runs a last statement and commits, without waiting for us between the two.
  Result finish(std::string_view path, const Row& parameters = {}) const {
    return driver_->finish(text_(path), parameters);
  }

  /// Stored headers, as the database understood them when it let them in.
  [[nodiscard]] Headers read_headers(const std::string& json) const {
    return driver_->read_headers(json);
  }

  /// Differs once the server may have forgotten a commit, where it keeps leases through that.
  [[nodiscard]] std::string life() const { return driver_->life(); }

 private:
  Statements text_;
  std::unique_ptr<Driver> driver_;
};

/// For a Driver whose database takes one statement at a time, and no parameter beyond its highest.
using RunStatement = std::function<Result(std::string_view, std::span<const Value>)>;
Result run_each(std::string_view sql, std::span<const Value> parameters, const RunStatement& run);
std::span<const Value> used_by(std::string_view statement, std::span<const Value> parameters);

/// A relay needs the primary, and plans that depend on no statistics. Reports need neither.
enum class Caller : std::uint8_t { relay, admin };

/// Thread-safe. Its connections are not those of `transact`.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The text of a statement, for a connection that is not the engine's.
  [[nodiscard]] virtual const char* statement(std::string_view path) const = 0;

  /// Needs no commit. On PostgreSQL each statement has a snapshot of its own.
  virtual Work begin_read(Caller caller = Caller::admin) = 0;

  /// The server ends one that idles for a few seconds. Only on PostgreSQL do several run at once.
  virtual Work begin_write() = 0;

  /// A write for operators, pruners and those who record destinations, who everywhere take turns.
  /// On PostgreSQL, relays go on meanwhile, until their leases are revoked.
  virtual Work begin_turn(Caller /*caller*/ = Caller::relay) { return begin_write(); }

  /// A write to rows of the caller's own, which can neither deadlock nor need to wait for others.
  virtual Work begin_heartbeat(Caller /*caller*/ = Caller::relay) { return begin_write(); }

  /// Gives numbers to some of the committed messages that have none yet, and says if it found any.
  virtual bool number_messages() { return false; }
  void number_all_messages() {
    while (number_messages()) {
    }
  }
  /// The same, as far as this user may.
  virtual void number_for_report() {}
  /// Before a lane reads up to this number. It leaves the work to another process that is at it.
  virtual void number_for_read(Seq /*through*/) {}

  /// Stores the attempts that consumers' workers have only rolled back, as far as this user may.
  virtual void record_rollbacks() {}

  /// The highest number ever given. Throws IntegrityError if a row got round the log's guards.
  virtual Seq last_seq(const Work& work) = 0;
  /// Throws it too if `passed`, which a lane has reached, is beyond that number.
  Seq checked_last_seq(const Work& work, Seq passed);

  /// Runs `erase` in a turn, which it commits, so that little of what it deletes stays on disk.
  virtual void shred(const std::function<void(const Work&)>& erase) { erase(begin_turn()); }
};

}  // namespace postrider::detail
