#include "databases/postgres/wal/stream.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "databases/postgres/wal/backlog.hpp"
#include "databases/postgres/wal/horizon.hpp"
#include "databases/postgres/wal/judging.hpp"
#include "databases/postgres/wal/pgoutput.hpp"
#include "databases/postgres/wal/slot.hpp"
#include "databases/postgres/wal/sweep.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

/// Moving the slot costs a write.
constexpr Duration least_time_between_moves{100};

/// Returns which server it is.
std::string set_up_for_rows(Connection& connection, Duration timeout) {
  return connection.run_script(connection.bind(sql::stream_settings, Row{timeout.count()}))
      .text(0, 0);
}

// The slot comes first, and then one snapshot of the pending rows that it may lack. So each row is
// in one or both, and the first arrivals of a key are in order.
class Stream final : public detail::Wal {
 public:
  Stream(Server& server, detail::Lease lease, detail::WalRequest request, Draining& draining)
      : server_(server),
        lease_(std::move(lease)),
        request_(std::move(request)),
        draining_(draining),
        decoder_(request_, std::bind_front(&Stream::is_wanted, this)),
        connection_(server.connect(Connection::Purpose::replication)),
        backend_(connection_->backend_pid()),
        server_life_(set_up_for_rows(*connection_, server.timeout())),
        slot_(server, destination(), request_) {
    require_primary(slot_.publication().digest());
    try {
      take_slot();
    } catch (const Error&) {
      hold_lease(lease_.claim.ttl);
      throw;
    }
    hold_lease(lease_.claim.ttl);
    draining_.owes_sweep = sweep_.has_value();
  }

  ~Stream() override { draining_.owes_sweep = false; }

  std::optional<Event> next() override {
    if (backlog_) return next_of_backlog();
    // The clock is not read for each row.
    if (!follows_row_ && (confirmed_ < rows_end_ || draining_.is_awaited) &&
        std::chrono::steady_clock::now() >= moves_at_) {
      keep_up();
    }
    for (std::string packet; !(packet = connection_->receive()).empty();) {
      has_heard_ = true;
      std::optional<Event> event = decoder_.read(packet);
      if (decoder_.take_request()) connection_->send(status_packet(confirmed_, false));
      if (event && event->kind == Event::Kind::row) event = completed(std::move(*event));
      if (!event) continue;
      received_ = std::max(received_, event->lsn);
      if (std::exchange(follows_row_, event->kind == Event::Kind::row)) rows_end_ = received_;
      return event;
    }
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(has_heard_, false)) heard_at_ = now;
    if (now > heard_at_ + server_.timeout()) {
      throw TransientError("the replication stream has fallen silent", "08006");
    }
    return std::nullopt;
  }

  std::optional<Judgement> judge(std::span<const Probe> rows) override {
    verify();
    return judge_rows(server_, lease_, rows);
  }

  void finish_backlog() override {
    if (!owes_backlog_) return sweep_->finish();
    // After a review that failed, the lapses are no longer those that were made good.
    if (!is_outdated_) slot_.coverage().save();
    server_.write({sql::finish_backlog, {destination(), lease_.token}});
    owes_backlog_ = false;
  }

  void confirm(std::uint64_t lsn) override { settled_ = std::max(settled_, lsn); }

  std::optional<detail::Seq> tend() override {
    verify();
    keep_up();
    if (is_streaming_) connection_->send(status_packet(confirmed_, true));
    if (owes_backlog_ || !is_log()) return std::nullopt;
    return horizon_.advance(server_, confirmed_);
  }

  void hang_up() override {
    backlog_.reset();
    sweep_connection_.reset();
    connection_.reset();
  }

  void release() override {
    if (settled_ == 0) return;
    try {
      move_slot();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the rest does without the stream
    }
    hang_up();
    const std::uint64_t lsn = std::min(settled_, verified_);
    slot_.allow(lsn, swept_xid());
    server_.write({sql::advance_slot,
                   {slot_.name(), static_cast<std::int64_t>(lsn), backend_, server_life_}});
    settled_ = 0;
  }

 private:
  [[nodiscard]] const std::string& destination() const { return lease_.destination_id; }
  [[nodiscard]] bool is_log() const { return request_.table.empty(); }
  [[nodiscard]] std::optional<std::int64_t> swept_xid() const {
    return sweep_ ? std::optional(sweep_->first_xid()) : std::nullopt;
  }

  // Making the slot, waiting for writers and copying the backlog may each outlast the lease.
  void hold_lease(Duration time) {
    server_.write({sql::statement("ledger/renew"),
                   {destination(), lease_.claim.lane, lease_.token, time.count(), lease_.token}});
  }

  void take_slot() {
    if (slot_.has_backlog()) hold_lease(3 * server_.timeout());
    slot_.publish();
    slot_.create();
    slot_.take_over();
    const std::vector<Lapse> lapses = slot_.review();
    require_primary(slot_.publication().digest());
    // With start = "now", the table has pending rows that are not to be sent.
    if (request_.keeps_rows && !is_log() && !slot_.coverage().started_now())
      sweep_.emplace(server_, request_, slot_.coverage().first_xid());
    confirmed_ = slot_.position();
    slot_.allow(confirmed_, 0);
    slot_.has_backlog() || !lapses.empty() ? open_backlog(lapses) : start_streaming();
  }

  // After a switch-over the old server may stay up, and its stream only falls quiet.
  void require_primary(const Digest& digest) const {
    if (!digest.is_primary || digest.server_life != server_life_) {
      throw TransientError("the replication stream is not on the writable primary", "25006");
    }
  }

  /// Throws unless the stream has had every row up to where it has come.
  void verify() {
    const Digest present = slot_.publication().present_digest();
    require_primary(present);
    if (is_outdated_ || present != slot_.publication().digest()) {
      is_outdated_ = true;
      if (!slot_.review().empty()) {
        throw TransientError(
            "the table has rows from before they were published, so it is read again");
      }
      is_outdated_ = false;
    }
    verified_ = received_;
  }

  // A table that is gone can only be taken for a part of ours.
  bool is_wanted(std::int64_t table) {
    if (!slot_.coverage().knows(table)) verify();
    const auto is_it = [&](const Member& member) { return member.id == table && member.is_part; };
    return slot_.coverage().knows(table) ||
           std::ranges::any_of(slot_.publication().members(), is_it) ||
           server_
               .report("SELECT 1 FROM pg_class WHERE oid = $1::text::oid", {std::to_string(table)})
               .rows.empty();
  }

  // A row from before its table or publication was changed may not fit the columns of today.
  std::optional<Event> completed(Event row) {
    const std::string_view lacking = decoder_.lacking_column();
    if (lacking.empty() && row.flaw.empty()) return row;
    if (const Value& id = row.values.front(); !id.is_null()) {
      if (auto stored = look_up(*server_.borrow(), request_, id)) return stored;
      slot_.wait_for_writers();
      if (auto stored = look_up(*server_.borrow(), request_, id); stored || request_.keeps_rows)
        return stored;
    }
    if (lacking.empty()) return row;
    throw IntegrityError(fmt::format(
        "a row in the WAL lacks the column {:?}, and cannot be found in its table. Go back to the "
        "former columns until the relay has sent such rows. To give up the rows that only the slot "
        "has, drop the slot {} and run: postrider migrate --config FILE --force",
        lacking, slot_.name()));
  }

  void move_slot() {
    if (settled_ <= confirmed_) return;
    if (settled_ > verified_) verify();
    slot_.allow(settled_, swept_xid());
    confirmed_ = settled_;
    if (connection_) connection_->send(status_packet(confirmed_, false));
  }

  void keep_up() {
    moves_at_ = std::chrono::steady_clock::now() + least_time_between_moves;
    move_slot();
    if (!sweep_ || owes_backlog_) return;
    if (const std::optional<std::string> condition = sweep_->look(confirmed_)) {
      sweep_connection_ = server_.connect();
      set_up_for_rows(*sweep_connection_, server_.timeout());
      backlog_.emplace(*sweep_connection_, request_, *condition);
    }
    draining_.owes_sweep = !sweep_->has_had_a_turn();
  }

  // Beside the missing rows it takes those that the slot has, which may come before them in a key.
  void open_backlog(std::span<const Lapse> lapses) {
    hold_lease(3 * server_.timeout());
    slot_.wait_for_writers();
    std::vector<std::int64_t> joined{0};
    for (const Lapse& lapse : lapses) {
      if (lapse.kind == Lapse::Kind::joined) joined.push_back(lapse.id);
    }
    backlog_.emplace(*connection_, request_,
                     slot_.has_backlog()
                         ? "true"
                         : fmt::format("t.tableoid = ANY ('{{{}}}') OR {}", fmt::join(joined, ","),
                                       written_since(slot_.oldest_xid())));
    slot_.require_no_loss(lapses);
    owes_backlog_ = true;
  }

  Event next_of_backlog() {
    if (std::optional<Event> row = backlog_->next()) return std::move(*row);
    backlog_.reset();
    sweep_connection_.reset();
    if (!is_streaming_) start_streaming();
    heard_at_ = std::chrono::steady_clock::now();
    return {Event::Kind::backlog_ends};
  }

  void start_streaming() {
    connection_->run_script("SET statement_timeout = 0; SET lock_timeout = 0");
    connection_->start_stream(fmt::format(
        "START_REPLICATION SLOT {0} LOGICAL 0/0 (proto_version '1', publication_names '{0}')",
        slot_.name()));
    // Until now, anybody could have moved it.
    Slot(server_, destination(), request_).check();
    is_streaming_ = true;
    heard_at_ = std::chrono::steady_clock::now();
  }

  Server& server_;
  const detail::Lease lease_;
  const detail::WalRequest request_;
  Draining& draining_;
  Decoder decoder_;
  std::unique_ptr<Connection> connection_;
  const int backend_;
  const std::string server_life_;
  Slot slot_;
  Horizon horizon_;
  std::optional<Sweep> sweep_;
  std::unique_ptr<Connection> sweep_connection_;
  std::optional<Backlog> backlog_;
  bool owes_backlog_ = false;
  bool is_streaming_ = false;
  bool is_outdated_ = false;  ///< the last review failed
  bool follows_row_ = false;
  bool has_heard_ = false;  ///< since `heard_at_`

  // Positions in the WAL.
  std::uint64_t received_ = 0;
  std::uint64_t rows_end_ = 0;  ///< of the last commit that had rows
  std::uint64_t verified_ = 0;  ///< no row before it has gone by unseen
  std::uint64_t settled_ = 0;
  std::uint64_t confirmed_ = 0;
  std::chrono::steady_clock::time_point heard_at_;
  std::chrono::steady_clock::time_point moves_at_;
};

}  // namespace

std::unique_ptr<detail::Wal> open_stream(Server& server, const detail::Lease& lease,
                                         const detail::WalRequest& request, Draining& draining) {
  return std::make_unique<Stream>(server, lease, request, draining);
}

}  // namespace postrider::postgres
