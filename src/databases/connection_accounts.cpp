#include "databases/connection_accounts.hpp"

#include <algorithm>
#include <csignal>
#include <set>
#include <string_view>
#include <utility>

#include "base/backoff.hpp"

namespace postrider::detail {
namespace {

/// Also the bound until the server has been asked, so that a start is no stampede.
constexpr int least_bound = 4;

/// Beyond so many, a server's databases get two connections each, however busy they are.
constexpr int least_enough = 32;

/// How long a call waits for its database's other calls, before it gets a connection of its own:
/// where the bound has room, and where another database must give one up.
constexpr Duration patience_with_room{10};
constexpr Duration patience_without_room{1000};

/// In which each database has a turn. A shorter one would have the server do little but log us in.
constexpr Duration round_of_turns{2000};
/// Where logging in is slow, turns get longer, but the round stays well within the usual lease.
constexpr int logins_in_a_turn = 8;
constexpr Duration longest_round{4000};
constexpr Duration shortest_turn{25};

/// A driver's buffers never shrink, and no read's reservation covers those of an idle connection.
constexpr std::size_t usual_buffer_bytes = std::size_t{256} * 1024;
constexpr std::size_t most_in_idle_buffers = std::size_t{16} * 1024 * 1024;

constexpr Duration sweep_interval{1000};
constexpr Duration least_life_of_spare{3000};
constexpr Duration longest_unused{5000};

std::int64_t third_of(std::int64_t limit) { return std::max<std::int64_t>(limit / 3, 2); }

/// A third of the limit, and half of what others leave, so that many relays leave room too.
int bound_for(const ServerLoad& load, int ours) {
  const std::int64_t half_of_rest = (load.limit - load.in_use + ours) / 2;
  return static_cast<int>(
      std::min(third_of(load.limit), std::max<std::int64_t>(half_of_rest, least_bound)));
}

}  // namespace

bool ConnectionAccounts::Tally::has_room_for(Use use, int more) const {
  if (use == Use::brief) return true;
  // Where each database has one connection anyway, polling is only a little slower.
  if (use == Use::doorbell && databases + doorbells + more > bound - std::min((bound + 3) / 4, 8))
    return false;
  return kept + more <= bound / (use == Use::further_claim ? 4 : 2);
}

std::shared_ptr<ConnectionAccounts> ConnectionAccounts::of_process() {
  static std::mutex making;
  static std::weak_ptr<ConnectionAccounts> living;
  const std::scoped_lock lock(making);
  std::shared_ptr<ConnectionAccounts> all_accounts = living.lock();
  if (!all_accounts) living = all_accounts = std::make_shared<ConnectionAccounts>();
  return all_accounts;
}

ConnectionAccounts::ConnectionAccounts()
    : sweeper_([this](const std::stop_token& stop) {
        // The application may yet block the signals that it means to wait for.
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, nullptr);
        for (auto swept_at = Clock::now(); sleep_for(sweep_interval, stop);) {
          const std::scoped_lock lock(mutex);
          const auto now = Clock::now();
          sweep(now - std::exchange(swept_at, now));
        }
      }) {}

void ConnectionAccounts::open(Account& account) {
  const auto other = std::ranges::find(accounts_, account.address, &Account::address);
  account.server = other != accounts_.end()
                       ? (*other)->server
                       : std::make_shared<Account::Server>(Account::Server{.bound = least_bound});
  accounts_.push_back(&account);
}

void ConnectionAccounts::close(Account& account) {
  account.idle.clear();
  std::erase(accounts_, &account);
  serve(account);
}

void ConnectionAccounts::note(Account& account, const ServerLoad& load) {
  if (account.server->identity != load.identity) {
    const auto known = std::ranges::find(accounts_, load.identity,
                                         [](const Account* one) { return one->server->identity; });
    const auto server = known != accounts_.end()
                            ? (*known)->server
                            : std::make_shared<Account::Server>(Account::Server{load.identity});
    for (Account* const one : accounts_) {
      if (one->address == account.address) one->server = server;
    }
  }
  account.quota = load.quota;
  account.server->bound = within_quotas(account, bound_for(load, tally(account).open));
  serve(account);
}

/// Where all of a server's databases are under quotas, the application needs its part of those too.
int ConnectionAccounts::within_quotas(const Account& account, int bound) const {
  std::set<std::string_view> holders;
  std::int64_t allowed = 0;
  for (const Account* const one : accounts_) {
    if (one->server != account.server || !one->quota) continue;
    if (one->quota->limit <= 0) return bound;
    if (holders.insert(one->quota->holder).second) allowed += third_of(one->quota->limit);
  }
  return static_cast<int>(std::min<std::int64_t>(bound, allowed));
}

ConnectionAccounts::Tally ConnectionAccounts::tally(const Account& account) const {
  Tally sum;
  std::optional<int> given;
  for (const Account* const one : accounts_) {
    if (one->server != account.server) continue;
    if (one->bound) given = std::min(*one->bound, given.value_or(*one->bound));
    ++sum.databases;
    sum.open += one->pooled() + one->claims + one->doorbells;
    sum.kept += one->claims + one->doorbells;
    sum.doorbells += one->doorbells;
    sum.overlapping += std::max(one->calls() - 1, 0);
  }
  sum.bound = given.value_or(account.server->bound);
  const int claims = sum.kept - sum.doorbells;
  sum.enough =
      given ? *given : std::min(sum.bound, std::max(2 * sum.databases + claims, least_enough));
  return sum;
}

bool ConnectionAccounts::is_worth_keeping(const Account& account,
                                          const PooledConnection& one) const {
  if (!account.idle.empty()) {
    const Tally sum = tally(account);
    if (sum.open >= sum.enough && sum.enough < sum.bound) return false;
  }
  std::size_t in_buffers = one.largest_transfer();
  if (in_buffers <= usual_buffer_bytes) return true;
  for (const Account* const other : accounts_) {
    for (const auto& place : other->idle) in_buffers += place.connection->largest_transfer();
  }
  return in_buffers <= most_in_idle_buffers;
}

void ConnectionAccounts::serve(const Account& account) {
  if (waiters.empty()) return;
  const auto now = Clock::now();
  account.server->served_at = now;
  Tally sum = tally(account);
  bool may_close = true;

  const auto may_open = [&](const Waiter& waiter) {
    const Account& own = waiter.account;
    if (own.calls() > 0) {
      // A few databases whose statements hang must not take every connection.
      const int most = std::max(sum.bound - sum.databases, sum.bound * 3 / 4);
      if (sum.overlapping + sum.kept >= most) return false;
      // Those who have waited for their database's turn share the connection that it has got.
      const auto may_open_at = sum.open >= sum.enough || sum.databases > sum.bound
                                   ? std::max(waiter.since, own.lent_at) + patience_without_room
                               : own.calls() < own.needed() ? waiter.since
                                                            : waiter.since + patience_with_room;
      if (now < may_open_at) return false;
    }
    while (sum.open >= sum.bound && may_close) {
      may_close = close_one(account, sum);
      if (may_close) --sum.open;
    }
    return sum.open < sum.bound;
  };

  for (auto next = waiters.begin(); next != waiters.end();) {
    Waiter& waiter = **next++;
    const Account& own = waiter.account;
    if (own.server != account.server) continue;
    if (!sum.has_room_for(waiter.use, 1)) {
      answer(waiter);
    } else if ((own.calls() < own.size && (!own.idle.empty() || may_open(waiter))) ||
               (waiter.is_nested && now > waiter.since + patience_without_room)) {
      lend(waiter);
      sum = tally(account);
    }
  }
}

void ConnectionAccounts::enlist(Waiter& waiter) {
  // One who waits in the middle of another call may go beyond the bound, or all might wait so.
  waiter.is_nested = std::ranges::any_of(accounts_, [&](const Account* one) {
    return one->server == waiter.account.server &&
           std::ranges::find(one->callers, waiter.thread) != one->callers.end();
  });
  waiters.push_back(&waiter);
  serve(waiter.account);
}

void ConnectionAccounts::lend(Waiter& waiter) {
  Account& own = waiter.account;
  ConnectionShare::Place& place = waiter.place.emplace();
  if (!own.idle.empty()) {
    place = std::move(own.idle.back());
    own.idle.pop_back();
  }
  own.lent_at = place.moved_at = Clock::now();
  place.generation = own.generation;
  place.use = waiter.use;
  place.taker = waiter.thread;
  if (waiter.use == Use::brief) {
    own.callers.push_back(waiter.thread);
  } else {
    ++(waiter.use == Use::doorbell ? own.doorbells : own.claims);
  }
  answer(waiter);
}

void ConnectionAccounts::answer(Waiter& waiter) {
  waiters.remove(&waiter);
  waiter.is_answered = true;
  waiter.answered.notify_one();
}

/// A spare if there is one, and otherwise the longest unused of those whose turn is over.
bool ConnectionAccounts::close_one(const Account& asking, const Tally& tally) {
  const auto turn_in = [&](Duration round) -> Clock::duration {
    return std::clamp(round * tally.bound / tally.databases, shortest_turn, round);
  };
  const auto is_over = [now = Clock::now(), least = turn_in(round_of_turns),
                        most = turn_in(longest_round)](const ConnectionShare::Place& place) {
    return now >= place.ready_at + std::clamp(logins_in_a_turn * place.login, least, most);
  };
  Account* chosen = nullptr;
  for (Account* const one : accounts_) {
    if (one->server != asking.server || one->idle.empty()) continue;
    if (one->pooled() > 1) {
      chosen = one;
      break;
    }
    if (is_over(one->idle.front()) &&
        (chosen == nullptr || one->idle.front().moved_at < chosen->idle.front().moved_at)) {
      chosen = one;
    }
  }
  if (chosen != nullptr) chosen->idle.erase(chosen->idle.begin());
  return chosen != nullptr;
}

void ConnectionAccounts::sweep(Clock::duration elapsed) {
  const auto now = Clock::now();
  for (Account* const one : accounts_) {
    const std::chrono::duration<double> worked = std::exchange(one->worked, {});
    one->load = std::max(std::min<double>(worked / elapsed, one->size), one->load / 2);
    while (!one->idle.empty()) {
      const ConnectionShare::Place& oldest = one->idle.front();
      const bool is_spare =
          one->pooled() > one->needed() && now > oldest.ready_at + least_life_of_spare;
      const Tally sum = tally(*one);
      if (!is_spare && now < oldest.moved_at + longest_unused && sum.open <= sum.bound) break;
      one->idle.erase(one->idle.begin());
    }
  }
}

}  // namespace postrider::detail
