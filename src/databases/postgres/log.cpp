#include <map>
#include <ranges>
#include <string>
#include <utility>

#include "databases/common_reads.hpp"
#include "databases/postgres/log_rows.hpp"
#include "databases/postgres/parts.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

using namespace detail;

constexpr Server::Caller as_relay = Server::Caller::relay;

Server::Call call_for(const Lease& lease, const LogRequest& request, bool for_all) {
  const std::vector<Range>& gaps = request.unread.gaps;
  // Rows of this size cannot overrun the budget together, so the server need not add them up.
  const std::size_t small_bytes = request.budget.bytes / request.budget.rows;
  return {sql::statement("log/read"),
          {lease.destination_id, lease.claim.lane, lease.token, request.unread.high,
           array_of(gaps, &Range::first), array_of(gaps, &Range::last), request.skips_tail,
           array_of(request.dormant_writers), size_value(request.budget.rows),
           size_value(small_bytes), for_all}};
}

class PostgresLog final : public Log {
 public:
  explicit PostgresLog(Server& server) : server_(server) {}

  std::optional<LogRows> read(const Lease& lease, const LogRequest& request) override {
    const Server::Call call = call_for(lease, request, false);
    while (true) {
      const Rows rows = server_.read(as_relay, call);
      if (rows.size() == 0) return std::nullopt;
      Unfilled unfilled;
      LogRows read = to_log_rows(rows, request.budget, unfilled);
      if (unfilled.messages.empty()) return read;
      request.budget.require_room(unfilled.bytes_in_all);
      if (fill(unfilled.messages)) return read;
    }
  }

  std::optional<CommonRows> read_for_all(std::span<const Lease> leases,
                                         const LogRequest& request) override {
    const auto [rows, summaries] = server_.read_both(
        as_relay, call_for(leases.front(), request, true),
        {sql::statement("log/summaries"),
         {array_of(destinations_with(leases)), size_value(most_keys_in_a_summary + 1)}});
    if (rows.size() == 0) return std::nullopt;
    CommonRows read = to_common_rows(rows, request.budget, leases);
    read.summaries = summaries_for(leases, summaries.rows);
    return read;
  }

  KeysFound find_other_key(const Lease& lease, const KeySearch& search) override {
    const Rows rows = server_.read(
        as_relay, {sql::statement("log/other_keys"),
                   {lease.destination_id, lease.claim.lane, lease.claim.destination.lanes,
                    array_of(search.ranges, &Range::first), array_of(search.ranges, &Range::last),
                    array_of(search.keys), size_value(search.most_rows)}});
    KeysFound found;
    for (int row = 0; row < rows.size() && !found.has_other; ++row) {
      found.has_other = rows.boolean(row, 1);
      if (!found.has_other) found.passed.push_back(rows.integer(row, 0));
    }
    return found;
  }

  std::vector<DelayedRun> delayed_runs(Range seqs, RunLength length) override {
    const Rows rows = server_.read(as_relay, {sql::statement("log/delayed_runs"),
                                              {seqs.first, seqs.last, length.least, length.most}});
    std::vector<DelayedRun> runs;
    runs.reserve(static_cast<std::size_t>(rows.size()));
    for (int row = 0; row < rows.size(); ++row)
      runs.push_back(
          {{rows.integer(row, 0), rows.integer(row, 1)}, Duration(rows.integer(row, 2))});
    return runs;
  }

  [[nodiscard]] bool has_late_commits() const override { return true; }

  std::vector<Writer> open_writers() override {
    const Rows rows = server_.read(as_relay, {"SELECT * FROM postrider.open_writers()"});
    std::vector<Writer> writers;
    for (int row = 0; row < rows.size(); ++row) {
      Writer writer{.id = rows.text(row, 0), .prepared = rows.boolean(row, 2)};
      if (!rows.is_null(row, 1))
        writer.transaction = static_cast<std::uint64_t>(rows.integer(row, 1));
      writers.push_back(std::move(writer));
    }
    return writers;
  }

  std::unique_ptr<Doorbell> open_doorbell() override { return postgres::open_doorbell(server_); }

 private:
  /// False if one of the messages has been erased or replaced since it was read.
  bool fill(const std::map<Seq, std::shared_ptr<Message>>& unfilled) {
    const Rows rows = server_.read(
        as_relay, {sql::statement("log/payloads"), {array_of(std::views::keys(unfilled))}});
    int row = 0;
    for (const auto& [seq, message] : unfilled) {
      if (row == rows.size() || rows.uuid_or_text(row, 0) != message->id) return false;
      message->binary = rows.is_null(row, 1);
      message->payload = rows.text(row++, message->binary ? 2 : 1);
    }
    return true;
  }

  Server& server_;
};

}  // namespace

std::unique_ptr<detail::Log> make_log(Server& server) {
  return std::make_unique<PostgresLog>(server);
}

}  // namespace postrider::postgres
