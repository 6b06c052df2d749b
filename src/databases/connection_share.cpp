#include "databases/connection_share.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <postrider/errors.hpp>

#include "databases/connection_accounts.hpp"

namespace postrider::detail {

ConnectionShare::ConnectionShare(std::string address, int size, std::optional<int> bound)
    : all_accounts_(ConnectionAccounts::of_process()),
      account_(std::make_unique<ConnectionAccount>(
          ConnectionAccount{.address = std::move(address), .size = size, .bound = bound})) {
  const std::scoped_lock lock(all_accounts_->mutex);
  all_accounts_->open(*account_);
}

ConnectionShare::~ConnectionShare() {
  const std::scoped_lock lock(all_accounts_->mutex);
  all_accounts_->close(*account_);
}

std::optional<ConnectionShare::Place> ConnectionShare::take(Use use, Duration timeout) {
  std::unique_lock lock(all_accounts_->mutex);
  ConnectionAccounts::Waiter waiter{*account_, use};
  // Anybody who waits was offered an idle connection when it came back.
  if (use == Use::brief && !account_->idle.empty() && account_->calls() < account_->size) {
    all_accounts_->lend(waiter);
    return std::move(waiter.place);
  }

  all_accounts_->enlist(waiter);
  // Time alone can end a wait, as when another database's turn is over. Each waiter looks on behalf
  // of all, so the more there are, the less often each has to.
  constexpr Duration shortest_pause{10};
  for (Duration pause = shortest_pause;
       !waiter.answered.wait_for(lock, pause, [&] { return waiter.is_answered; });) {
    const Duration for_so_many = shortest_pause * std::ssize(all_accounts_->waiters);
    pause = std::min({2 * pause, for_so_many, Duration(500)});
    if (Clock::now() > account_->server->served_at + shortest_pause / 2)
      all_accounts_->serve(*account_);
    if (!waiter.is_answered && Clock::now() > waiter.since + timeout) {
      all_accounts_->answer(waiter);
      throw TransientError(fmt::format(
          "no connection came free within {} ms. This process has at most {} to the server; see "
          "what keeps its statements waiting, or raise max_connections (--db-max-connections)",
          timeout.count(), all_accounts_->tally(*account_).bound));
    }
  }
  if (waiter.error) std::rethrow_exception(waiter.error);
  return std::move(waiter.place);
}

void ConnectionShare::give_back(Place place) {
  const std::scoped_lock lock(all_accounts_->mutex);
  const auto now = Clock::now();
  if (place.use == Use::brief) {
    account_->callers.erase(std::ranges::find(account_->callers, place.taker));
  } else {
    --(place.use == Use::doorbell ? account_->doorbells : account_->claims);
  }
  if (place.generation != account_->generation) place.connection.reset();
  if (place.connection) {
    // Logging in is no work, and no part of its turn.
    if (place.ready_at == Clock::time_point()) {
      place.ready_at = now;
      place.login = now - place.moved_at;
    } else {
      account_->worked += now - place.moved_at;
    }
    place.moved_at = now;
    if (all_accounts_->is_worth_keeping(*account_, *place.connection)) {
      account_->idle.push_back(std::move(place));
    } else {
      place.connection.reset();
    }
  }
  all_accounts_->serve(*account_);
}

void ConnectionShare::note(const ServerLoad& load) {
  const std::scoped_lock lock(all_accounts_->mutex);
  all_accounts_->note(*account_, load);
}

bool ConnectionShare::set_surveyed_at(Clock::time_point time) {
  const std::scoped_lock lock(all_accounts_->mutex);
  if (account_->idle.empty()) return false;
  account_->idle.back().surveyed_at = time;
  account_->idle.back().moved_at = Clock::now();
  return true;
}

void ConnectionShare::fail_waiters(const std::exception_ptr& error) {
  const std::scoped_lock lock(all_accounts_->mutex);
  for (auto next = all_accounts_->waiters.begin(); next != all_accounts_->waiters.end();) {
    ConnectionAccounts::Waiter& waiter = **next++;
    const bool would_connect = &waiter.account == account_.get() || waiter.account.calls() == 0;
    if (waiter.account.address != account_->address || !would_connect) continue;
    waiter.error = error;
    all_accounts_->answer(waiter);
  }
}

std::uint64_t ConnectionShare::retire_connections() {
  const std::scoped_lock lock(all_accounts_->mutex);
  account_->idle.clear();
  return ++account_->generation;
}

std::uint64_t ConnectionShare::generation() const {
  const std::scoped_lock lock(all_accounts_->mutex);
  return account_->generation;
}

bool ConnectionShare::has_room_for(Use use, int more) const {
  const std::scoped_lock lock(all_accounts_->mutex);
  return all_accounts_->tally(*account_).has_room_for(use, more);
}

}  // namespace postrider::detail
