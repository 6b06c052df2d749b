#include "databases/doorbell.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <utility>

#include "base/backoff.hpp"
#include "base/json_text.hpp"
#include "databases/parameters.hpp"
#include "databases/postgres/parts.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

/// Well inside the time after which `keep_doorbell.sql` has the server end a silent session.
constexpr std::chrono::seconds sign_of_life_interval{2};
constexpr Duration look_interval{50};
constexpr std::chrono::seconds survey_interval{10};

std::string json_of(std::span<const detail::LaneStanding* const> lanes) {
  using detail::json_string;
  std::string list;
  for (const detail::LaneStanding* const lane : lanes) {
    const detail::Claim& claim = lane->claim;
    list += fmt::format(R"({}{{"source":{},"name":{},"lane":{},"relay":{},"token":{},"ttl":{},)"
                        R"("operator_changes":{},"relays":{}}})",
                        list.empty() ? '[' : ',', json_string(claim.destination.source.name),
                        json_string(claim.destination.name), claim.lane, json_string(claim.relay),
                        lane->token.empty() ? "null" : json_string(lane->token), claim.ttl.count(),
                        lane->operator_changes, detail::json_list(lane->candidates));
  }
  return list + ']';
}

/// A writer rings if it cannot share an advisory lock, which an armed bell holds alone.
///
/// Notifications would fill the socket of a frozen relay. Where the server would not end that
/// session, the lock is on a second connection, which does not listen.
class PostgresDoorbell final : public detail::Doorbell {
 public:
  PostgresDoorbell(Server& server, ConnectionPool::Borrowed listener,
                   ConnectionPool::Borrowed apart)
      : server_(server), listener_(std::move(listener)), apart_(std::move(apart)) {
    if (apart_) apart_->run_script(sql::keep_doorbell);
    holder().run_script(fmt::format("{}SET statement_timeout = {}; PREPARE stand_in AS {}",
                                    sql::begin_standing_in, server.timeout().count(),
                                    sql::statement("ledger/stand_in")));
    listener_->run_script("LISTEN postrider");
  }

  bool arm() override {
    return run(holder(), "SELECT pg_try_advisory_lock(1886352244, 4)").boolean(0, 0);
  }

  void disarm() override { run(holder(), "SELECT pg_advisory_unlock(1886352244, 4)"); }

  bool wait(Duration longest, const std::stop_token& stop) override {
    const auto now = Clock::now();
    if (now >= check_at_) {
      check_at_ = now + sign_of_life_interval;
      if (server_.share().generation() != generation_)
        throw TransientError("the primary may have moved");
      if (!server_.share().has_room_for(Server::Use::doorbell, 0))
        throw TransientError("other databases need its connections");
    }
    if (now >= sign_of_life_at_) {
      sign_of_life_at_ = now + sign_of_life_interval;
      run(*listener_, "");
      if (apart_) run(*apart_, "");
    }
    const Duration left = std::chrono::ceil<Duration>(sign_of_life_at_ - now);
    return listener_->await_notification(std::min(longest, left), stop);
  }

  [[nodiscard]] bool can_stand_in() const override { return true; }

  bool stand_in(std::span<const detail::LaneStanding* const> lanes) override try {
    const Rows found =
        run(holder(), holder().bind("EXECUTE stand_in ($1)", Row{json_of(lanes)}).c_str());
    if (!apart_) sign_of_life_at_ = Clock::now() + sign_of_life_interval;
    if (found.size() == 0) return false;
    if (std::exchange(mark_, found.text(0, 0)) != found.view(0, 0)) return false;
    // The next message then finds a connection that is ready.
    server_.pool().vouch();
    if (const auto now = Clock::now(); now >= survey_at_) {
      survey_at_ = now + survey_interval;
      server_.pool().survey_now();
    }
    return true;
  } catch (const Error&) {
    if (!holder().is_lost()) return false;
    server_.pool().retire_connections();  // or the lanes would wait as long for a silent server
    throw;
  }

 private:
  using Clock = std::chrono::steady_clock;

  Connection& holder() { return apart_ ? *apart_ : *listener_; }

  /// Without the settings that other statements start with.
  static Rows run(Connection& connection, const char* sql) {
    const std::array<Statement, 1> one{{{.sql = sql}}};
    return std::move(connection.run(one).front());
  }

  Server& server_;
  std::uint64_t generation_ = server_.share().generation();
  ConnectionPool::Borrowed listener_;
  ConnectionPool::Borrowed apart_;
  Clock::time_point check_at_;
  Clock::time_point sign_of_life_at_;
  Clock::time_point survey_at_ = Clock::now() + survey_interval;
  std::string mark_;
};

/// For where no connections can be spared: one look at the sequence stands for a read by each lane.
class SequenceDoorbell final : public detail::Doorbell {
 public:
  explicit SequenceDoorbell(Server& server) : server_(server) {}

  // Who had drawn a number before the look could commit without another being drawn.
  bool arm() override {
    armed_at_ = last_drawn();
    const char* const writers = "SELECT FROM postrider.open_writers()";
    if (server_.read(Server::Caller::relay, {writers}).size() > 0) disarm();
    return armed_at_.has_value();
  }

  void disarm() override { armed_at_.reset(); }

  bool wait(Duration longest, const std::stop_token& stop) override {
    const Duration pause = armed_at_ ? std::min(longest, look_interval) : longest;
    return detail::sleep_for(pause, stop) && armed_at_ && last_drawn() != armed_at_;
  }

 private:
  std::int64_t last_drawn() {
    const std::array<Statement, 1> look{{{.sql = "SELECT postrider.last_drawn()"}}};
    return server_.borrow()->run(look).front().integer(0, 0);
  }

  Server& server_;
  std::optional<std::int64_t> armed_at_;
};

}  // namespace

std::unique_ptr<detail::Doorbell> open_doorbell(Server& server) {
  constexpr auto use = Server::Use::doorbell;
  if (server.share().has_room_for(use, 1)) {
    if (const auto connection = server.borrow();
        !connection->run({sql::may_ring, Row{connection->backend_pid()}}).boolean(0, 0)) {
      return nullptr;
    }
    if (ConnectionPool::Borrowed listener = server.borrow(use)) {
      const bool is_enough = listener->run_script(sql::keep_doorbell).boolean(0, 0);
      ConnectionPool::Borrowed apart = is_enough ? nullptr : server.borrow(use);
      if (is_enough || apart)
        return std::make_unique<PostgresDoorbell>(server, std::move(listener), std::move(apart));
    }
  }
  return std::make_unique<SequenceDoorbell>(server);
}

}  // namespace postrider::postgres
