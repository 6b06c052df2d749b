#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <thread>

#include <postrider/message.hpp>

namespace postrider::detail {

struct ConnectionAccount;
class ConnectionAccounts;

/// A limit on the connections of one user or one database, below the server's own.
struct ConnectionQuota {
  std::string holder{};
  std::int64_t limit = 0;  ///< not positive if there is none
};

/// What a server says of itself.
struct ServerLoad {
  std::string identity{};  ///< the same under each of its names
  std::int64_t limit = 0;  ///< of connections
  std::int64_t in_use = 0;
  ConnectionQuota quota{};  ///< the tightest that this connection counts toward
};

class PooledConnection {
 public:
  struct Survey {
    ServerLoad load{};
    bool may_be_superseded = false;  ///< a new connection might reach another primary
  };

  virtual ~PooledConnection() = default;

  [[nodiscard]] virtual bool reusable() noexcept = 0;
  virtual Survey survey() = 0;
  /// The bytes of the largest statement that it has sent, or row that it has received.
  [[nodiscard]] std::size_t largest_transfer() const { return largest_transfer_; }

 protected:
  void note_transfer(std::size_t bytes) { largest_transfer_ = std::max(largest_transfer_, bytes); }

 private:
  std::size_t largest_transfer_ = 0;
};

/// One database's share of the connections that this process may have to its server. It decides who
/// may have one and which to close, and opens none itself. Thread-safe.
///
/// Connections that are kept get only a part of the bound, so brief calls always have their turn.
/// With more databases than connections, each database gets its turn about every two seconds.
class ConnectionShare {
 public:
  using Clock = std::chrono::steady_clock;

  /// All but the first are for keeping, and are refused where connections are scarce.
  enum class Use : std::uint8_t { brief, first_claim, further_claim, doorbell };

  /// A place within the bound.
  struct Place {
    std::unique_ptr<PooledConnection> connection{};  ///< null if its taker is to open one
    Clock::time_point ready_at{};                    ///< when that first came back
    Clock::duration login{};                         ///< how long it took until then
    Clock::time_point surveyed_at{};
    Clock::time_point moved_at{};  ///< when it last went out or came back
    std::uint64_t generation = 0;
    Use use = Use::brief;
    std::thread::id taker{};
  };

  /// At most `size` brief calls are under way at once. The lowest `bound` that is given for a
  /// server counts, and without any it follows from the server's load.
  ConnectionShare(std::string address, int size, std::optional<int> bound);
  ConnectionShare(const ConnectionShare&) = delete;
  ConnectionShare& operator=(const ConnectionShare&) = delete;
  ~ConnectionShare();

  /// Nothing if it is refused. Throws TransientError if its turn does not come in time.
  std::optional<Place> take(Use use, Duration timeout);
  void give_back(Place place);

  void note(const ServerLoad& load);
  /// For the connection that goes out next, which thereby counts as used. False without one.
  bool set_surveyed_at(Clock::time_point time);

  /// The address is silent, so those who wait to try it get this error without trying.
  void fail_waiters(const std::exception_ptr& error);

  /// Starts a generation. Connections of earlier ones are closed as soon as they are idle.
  std::uint64_t retire_connections();
  [[nodiscard]] std::uint64_t generation() const;

  /// Whether the connections that are kept, and `more` of that use, fit their part of the bound.
  [[nodiscard]] bool has_room_for(Use use, int more) const;

 private:
  std::shared_ptr<ConnectionAccounts> all_accounts_;
  std::unique_ptr<ConnectionAccount> account_;
};

}  // namespace postrider::detail
