#include "databases/mysql/server.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "base/log.hpp"
#include "databases/mysql/turns.hpp"
#include "databases/tables.hpp"
#include "mysql_sql.hpp"

namespace postrider::mysql {
namespace {

/// How long a frozen relay can keep the others from writing.
constexpr std::chrono::seconds writers_idle_limit{4};
constexpr std::chrono::seconds readers_idle_limit{120};

constexpr int most_calls_at_once = 12;
/// More would only wait on the server, with connections that heartbeats and readers need.
constexpr int most_contenders = 2;

class Driver final : public detail::Work::Driver {
 public:
  explicit Driver(ConnectionPool::Borrowed connection) : connection_(std::move(connection)) {}

  Result query(std::string_view sql, const Row& parameters) override {
    return connection_->run_file(sql, parameters);
  }

  bool commit() override {
    connection_->commit();
    return !is_called_off;
  }

  [[nodiscard]] std::string life() const override { return connection_->life(); }

 private:
  ConnectionPool::Borrowed connection_;
};

detail::Work work_on(ConnectionPool::Borrowed connection) {
  return {sql::statement, std::make_unique<Driver>(std::move(connection))};
}

}  // namespace

Server::Server(const std::string& url, const DatabaseOptions& options)
    : settings_(Settings::parse(url, options)),
      units_(options.pool_size, options.timeout,
             [this] {
               return std::make_unique<Connection>(settings_, Connection::Purpose::transact);
             }),
      writers_(most_contenders, options.timeout, [] { return std::make_unique<Contender>(); }),
      numberers_(most_contenders, options.timeout, [] { return std::make_unique<Contender>(); }),
      pool_(fmt::format("mysql {} {}", settings_.address.text(), settings_.socket),
            most_calls_at_once, options, [this] { return connect(); }) {}

// A server that restarts, or a replica that takes over, may have lost numbers that it gave.
std::unique_ptr<Connection> Server::connect() {
  auto connection = std::make_unique<Connection>(settings_, Connection::Purpose::statements);
  const Connection::Boot boot = connection->boot();
  const std::scoped_lock lock(mutex_);
  if (boot.server != boot_.server || std::abs(boot.at - boot_.at) > 1) {
    boot_ = boot;
    life_ = new_uuid();
  }
  connection->set_life(life_);
  return connection;
}

// A pause while connecting can look like a restart, which older connections then outlive.
ConnectionPool::Borrowed Server::borrow_current(std::chrono::seconds idle_limit) {
  while (true) {
    ConnectionPool::Borrowed db = pool_.borrow();
    db->limit_idling(idle_limit);
    const std::scoped_lock lock(mutex_);
    if (db->life() == life_) return db;
    db->abandon();
  }
}

ConnectionPool::Borrowed Server::borrow_for_table(Use use) {
  ConnectionPool::Borrowed db = pool_.borrow(use);
  if (db) db->limit_idling(detail::Tables::longest_idle);
  return db;
}

const char* Server::statement(std::string_view path) const { return sql::statement(path); }

detail::Work Server::begin_read(detail::Caller /*caller*/) {
  ConnectionPool::Borrowed db = borrow_current(readers_idle_limit);
  db->begin(Isolation::repeatable_read);
  return work_on(std::move(db));
}

// Any stricter level would lock the gaps into which applications insert.
ConnectionPool::Borrowed Server::begin_committed() {
  ConnectionPool::Borrowed db = borrow_current(writers_idle_limit);
  if (db->is_read_only()) db->refuse_read_only();
  db->begin(Isolation::read_committed);
  return db;
}

ConnectionPool::Borrowed Server::begin_among(Contenders& contenders) {
  const std::shared_ptr<Contender> contender = contenders.borrow();
  ConnectionPool::Borrowed db = begin_committed();
  // The place lasts as long as the connection's deleter does.
  db.get_deleter() = [give_back = db.get_deleter(), contender](Connection* returned) {
    give_back(returned);
  };
  return db;
}

detail::Work Server::begin_write() {
  ConnectionPool::Borrowed db = begin_among(writers_);
  wait_to_write(*db);
  return work_on(std::move(db));
}

// Lanes leave the numbering to whoever has its turn, so a run of these must do some.
detail::Work Server::begin_turn(detail::Caller /*caller*/) {
  ConnectionPool::Borrowed db = begin_among(numberers_);
  const detail::Seq last = wait_to_number(*db);
  if (!ahead_.is_busy_with_backlog()) numbering_.number_some(*db, last, false);
  wait_to_write(*db);
  return work_on(std::move(db));
}

// Taking turns, heartbeats would each wait for the disk, and on a slow one outlast their leases.
detail::Work Server::begin_heartbeat(detail::Caller /*caller*/) {
  ConnectionPool::Borrowed db = borrow_current(writers_idle_limit);
  db->begin(Isolation::read_committed);
  return work_on(std::move(db));
}

std::optional<detail::Seq> Server::last_if_any_waits() {
  const ConnectionPool::Borrowed db = pool_.borrow();
  // A former primary would pass for one that has nothing to deliver.
  if (db->is_read_only()) db->refuse_read_only();
  return Numbering::last_if_any_waits(*db);
}

bool Server::number_messages() {
  if (!last_if_any_waits()) return false;
  const ConnectionPool::Borrowed db = begin_among(numberers_);
  numbering_.number_some(*db, wait_to_number(*db), true);
  db->commit();
  return true;
}

// A lane renews its lease on the thread that calls this, so it must not queue for the turn.
bool Server::number_unless_another_does(bool also_put_off) {
  const ConnectionPool::Borrowed db = begin_committed();
  const std::optional<detail::Seq> last = try_to_number(*db);
  if (!last) return false;
  const Numbering::Done done = numbering_.number_some(*db, *last, also_put_off);
  db->commit();
  numbered_through_ = done.last;
  return done.is_full;
}

void Server::number_for_read(detail::Seq through) {
  const std::optional<detail::Seq> last =
      ahead_.is_busy_with_backlog() ? numbered_through_.load() : last_if_any_waits();
  if (last) ahead_.before_read(*last >= through);
}

// A reader may not, since a wrong number could hide a message from the relays. Nor may anybody on
// a replica.
void Server::number_for_report() try {
  const bool has_any = Numbering::last_if_any_waits(*pool_.borrow()).has_value();
  if (has_any) number_all_messages();
} catch (const DatabaseError& error) {
  if (error.code() != "1142" && error.code() != "1143" && error.code() != "1290") throw;
  detail::log({LogLevel::warning, "messages that no relay has seen yet are left out", {}});
}

detail::Seq Server::last_seq(const detail::Work& work) {
  const Row marks = work.query("log/marks").rows.at(0);
  if (marks[0].is_null()) throw_row_deleted("postrider_log");
  if (marks[1].integer() > marks[0].integer()) {
    throw IntegrityError(
        "a row of postrider_messages has a seq that no relay gave it, so messages could be "
        "skipped. Set its seq to NULL, and leave that column out of every INSERT");
  }
  return marks[0].integer();
}

}  // namespace postrider::mysql
