#pragma once

#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include <postrider/database.hpp>

#include "databases/connection_share.hpp"
#include "databases/pool.hpp"

namespace postrider::detail {

/// Lends a database's connections to relays and operators, within the bound for its server. Every
/// few seconds it asks each where it leads, so that none stays on a former primary. Thread-safe.
template <std::derived_from<PooledConnection> Connection>
class SharedPool {
 public:
  using Borrowed = typename Pool<Connection>::Borrowed;
  using Connect = typename Pool<Connection>::Connect;
  using Use = ConnectionShare::Use;

  SharedPool(std::string address, int size, const DatabaseOptions& options, Connect connect)
      : share_(std::move(address), size, options.max_connections),
        options_(options),
        connect_(std::move(connect)) {}

  /// Null only if it is for keeping, and is refused. Throws TransientError after the timeout.
  Borrowed borrow(Use use = Use::brief) {
    std::optional<Place> taken = share_.take(use, options_.timeout);
    if (!taken) return nullptr;
    const auto place = std::make_shared<Place>(std::move(*taken));
    try {
      check(*place);
      if (!place->connection) open(*place);
    } catch (...) {
      place->connection.reset();
      share_.give_back(std::move(*place));
      throw;
    }
    return Borrowed(static_cast<Connection*>(place->connection.get()),
                    [this, place](Connection*) { give_back(std::move(*place)); });
  }

  /// The caller knows that the primary is where it was, so the next call need not ask.
  void vouch() { share_.set_surveyed_at(Clock::now()); }
  void survey_now() {
    if (share_.set_surveyed_at({})) borrow();
  }
  void retire_connections() { share_.retire_connections(); }

  [[nodiscard]] const ConnectionShare& share() const { return share_; }

 private:
  using Clock = ConnectionShare::Clock;
  using Place = ConnectionShare::Place;
  static constexpr std::chrono::seconds survey_interval{2};

  void check(Place& place) {
    if (place.connection && !place.connection->reusable()) place.connection.reset();
    if (!place.connection || Clock::now() < place.surveyed_at + survey_interval) return;
    if (survey(place).may_be_superseded) {
      place.connection.reset();
      place.generation = share_.retire_connections();
    }
  }

  void open(Place& place) {
    const auto start = Clock::now();
    try {
      place.connection = connect_();
    } catch (const TransientError&) {
      // libpq counts whole seconds, and so may give up almost one early.
      const Duration silence = std::max(options_.connect_timeout - Duration(1000), Duration(900));
      if (Clock::now() > start + silence) share_.fail_waiters(std::current_exception());
      throw;
    }
    place.ready_at = {};
    survey(place);
  }

  PooledConnection::Survey survey(Place& place) {
    PooledConnection::Survey found = place.connection->survey();
    place.surveyed_at = Clock::now();
    share_.note(found.load);
    return found;
  }

  void give_back(Place place) {
    if (place.use == Use::doorbell) {
      place.connection.reset();  // its session has changed
    } else if (!place.connection->reusable()) {
      // The others lead to the same server, which may be silent or no longer the primary.
      place.connection.reset();
      share_.retire_connections();
    }
    share_.give_back(std::move(place));
  }

  ConnectionShare share_;
  DatabaseOptions options_;
  Connect connect_;
};

}  // namespace postrider::detail
