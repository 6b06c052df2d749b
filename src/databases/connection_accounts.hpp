#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <vector>

#include "databases/connection_share.hpp"

namespace postrider::detail {

/// The connections of one database.
struct ConnectionAccount {
  using Clock = ConnectionShare::Clock;

  struct Server {
    std::string identity{};  ///< empty until it has been reached
    int bound = 1;
    Clock::time_point served_at{};
  };

  std::string address{};
  int size = 0;
  std::optional<int> bound{};
  std::shared_ptr<Server> server{};
  std::optional<ConnectionQuota> quota{};  ///< nothing until it has been reached

  std::vector<ConnectionShare::Place> idle{};  ///< the last to come back is the first to go out
  std::vector<std::thread::id> callers{};      ///< one for each brief call
  int claims = 0;
  int doorbells = 0;
  std::uint64_t generation = 0;
  Clock::time_point lent_at{};

  Clock::duration worked{};  ///< by all of its connections, since the last sweep
  double load = 0;           ///< how many of them have been at work lately, on average

  [[nodiscard]] int calls() const { return static_cast<int>(callers.size()); }
  [[nodiscard]] int pooled() const { return static_cast<int>(idle.size()) + calls(); }
  /// Enough that a call seldom has to wait.
  [[nodiscard]] int needed() const { return 1 + static_cast<int>(5 * load); }
};

/// The accounts of all databases in the process, and those who wait for a connection. All but
/// `of_process` is called with `mutex` locked.
class ConnectionAccounts {
 public:
  using Account = ConnectionAccount;
  using Clock = ConnectionShare::Clock;
  using Use = ConnectionShare::Use;

  struct Waiter {
    Account& account;
    Use use = Use::brief;
    Clock::time_point since = Clock::now();
    std::thread::id thread = std::this_thread::get_id();
    bool is_nested = false;
    bool is_answered = false;
    std::optional<ConnectionShare::Place> place{};
    std::exception_ptr error{};
    std::condition_variable answered{};
  };

  /// Over all accounts of one server.
  struct Tally {
    int bound = 0;
    int enough = 0;  ///< more are opened only beside a statement that hangs
    int databases = 0;
    int open = 0;
    int kept = 0;
    int doorbells = 0;
    int overlapping = 0;  ///< brief calls beyond the first of each database

    [[nodiscard]] bool has_room_for(Use use, int more) const;
  };

  /// It lives for as long as anybody has it.
  static std::shared_ptr<ConnectionAccounts> of_process();
  ConnectionAccounts();

  void open(Account& account);
  void close(Account& account);
  void note(Account& account, const ServerLoad& load);
  [[nodiscard]] Tally tally(const Account& account) const;

  /// Of a connection that has come back.
  [[nodiscard]] bool is_worth_keeping(const Account& account, const PooledConnection& one) const;

  /// Answers those who can be answered at the server of `account`, in the order of their coming.
  void serve(const Account& account);
  /// Joins the waiters, and is answered at once if it can be.
  void enlist(Waiter& waiter);
  void lend(Waiter& waiter);
  void answer(Waiter& waiter);

  std::mutex mutex;
  std::list<Waiter*> waiters;

 private:
  [[nodiscard]] int within_quotas(const Account& account, int bound) const;
  bool close_one(const Account& asking, const Tally& tally);
  void sweep(Clock::duration elapsed);

  std::vector<Account*> accounts_;
  std::jthread sweeper_;  ///< last, so that it ends before what it uses
};

}  // namespace postrider::detail
