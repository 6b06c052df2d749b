#include <algorithm>
#include <list>
#include <utility>

#include "base/transformed.hpp"
#include "simulation/model_source.hpp"
#include "sources/log/log_source.hpp"

namespace postrider::simulation {
namespace {

using detail::SourceRow;

/// It keeps the promises of Log and no more.
class ModelLog final : public ModelSource {
 public:
  using ModelSource::ModelSource;

  std::unique_ptr<detail::SourceAdapter> connect(Link& link,
                                                 std::shared_ptr<detail::Ledger> linked) override {
    constexpr detail::LogLimits small{.gaps_in_a_page = 1,
                                      .gaps_in_a_read = 2,
                                      .rows_in_a_look = 8,
                                      .rows_in_a_skim = 6,
                                      .delayed_in_a_lot = 2,
                                      .run_length = {1, 4}};
    return std::make_unique<detail::LogSource>(logs_.emplace_back(*this, link), std::move(linked),
                                               time.one_in(2) ? small : detail::LogLimits(),
                                               nullptr, shared_);
  }

  void begin_relay() override {
    constexpr detail::SharingLimits small{.bytes = 3000, .reach = 20};
    shared_ =
        std::make_shared<detail::SharedReads>(time.one_in(2) ? small : detail::SharingLimits());
  }

  void check_nothing_is_lost() const override { check_positions(); }

  [[nodiscard]] std::string unfinished() const override {
    const auto has_gaps = [](const detail::Position& position) { return !position.gaps.empty(); };
    if (std::ranges::any_of(ledger.positions(), has_gaps)) return "a gap stays open";
    return ledger.covers_the_log() ? "" : "a position stays behind";
  }

  void meddle() override {
    if (time.one_in(2)) return ledger.prune();
    ledger.rewind(time.between(0, static_cast<int>(outbox.last_drawn())));
  }

 private:
  class LinkedLog final : public detail::Log {
   public:
    LinkedLog(ModelLog& model, Link& link) : model_(model), link_(link) {}

    std::optional<detail::LogRows> read(const detail::Lease& lease,
                                        const detail::LogRequest& request) override {
      return link_.pass([=, &model = model_] { return model.read(lease, request); });
    }
    std::optional<detail::CommonRows> read_for_all(std::span<const detail::Lease> leases,
                                                   const detail::LogRequest& request) override {
      // Anything may happen between the rows and the summaries.
      auto found = link_.pass([request, lease = leases.front(), &model = model_] {
        return model.read_for_all(lease, request);
      });
      if (!found) return found;
      found->summaries =
          link_.pass([all = std::vector(leases.begin(), leases.end()), &model = model_] {
            return detail::transformed(all,
                                       [&](const auto& lease) { return model.summary_for(lease); });
          });
      return found;
    }
    detail::KeysFound find_other_key(const detail::Lease& lease,
                                     const detail::KeySearch& search) override {
      return link_.pass([=, &model = model_] { return model.find_other_key(lease, search); });
    }
    std::vector<detail::DelayedRun> delayed_runs(detail::Range seqs,
                                                 detail::RunLength length) override {
      return link_.pass([=, &model = model_] { return model.delayed_runs(seqs, length); });
    }
    [[nodiscard]] bool has_late_commits() const override { return true; }
    std::vector<detail::Writer> open_writers() override {
      return link_.pass([&model = model_] { return model.outbox.writers(); });
    }
    std::unique_ptr<detail::Doorbell> open_doorbell() override { return nullptr; }

   private:
    ModelLog& model_;
    Link& link_;
  };

  [[nodiscard]] SourceRow classify(Seq seq, const ModelOutbox::StoredRow& row, int lane) const {
    if (ledger.lane_of(seq, *row.message) != lane || ledger.parked().has(seq) ||
        !witness.at(row.message->id).wanted) {
      return {seq, SourceRow::Kind::other};
    }
    if (row.not_before > time.now()) return {seq, SourceRow::Kind::delayed};
    if (ledger.parked().holds(row.message->key))
      return {.seq = seq, .kind = SourceRow::Kind::held, .held_key = row.message->key};
    return {seq, SourceRow::Kind::ready, row.message};
  }

  /// `make` gives each row, and adds to the bytes.
  template <class Rows, class Make>
  std::optional<Rows> read_as(const detail::Lease& lease, const detail::LogRequest& request,
                              const Make& make) {
    if (!ledger.holds(lease)) return std::nullopt;
    Rows batch{.last_drawn = outbox.last_drawn()};
    for (const std::uint64_t writer : request.dormant_writers) {
      witness.reached("dormant gap");
      if (!outbox.is_open(writer))
        return Rows{.last_drawn = batch.last_drawn, .ended_writer = writer};
    }
    std::vector<detail::Range> ranges = request.unread.gaps;
    if (!request.skips_tail) ranges.push_back({request.unread.high + 1, outbox.last_drawn()});

    std::size_t bytes = 0;
    for (const auto [first, last] : ranges) {
      for (auto row = outbox.rows().lower_bound(first); row != outbox.rows().end(); ++row) {
        if (row->first > last) break;
        const auto& read = batch.rows.emplace_back(make(row->first, row->second));
        if (read.message) bytes += read.message->payload.size();
        batch.cut_short = batch.rows.size() >= request.budget.rows || bytes >= request.budget.bytes;
        if (batch.cut_short) return batch;
      }
    }
    return batch;
  }

  std::optional<detail::LogRows> read(const detail::Lease& lease,
                                      const detail::LogRequest& request) {
    return read_as<detail::LogRows>(lease, request,
                                    [&](Seq seq, const ModelOutbox::StoredRow& row) {
                                      return classify(seq, row, lease.claim.lane);
                                    });
  }

  std::optional<detail::CommonRows> read_for_all(const detail::Lease& lease,
                                                 const detail::LogRequest& request) {
    witness.reached("shared read");
    if (!request.unread.gaps.empty()) witness.reached("shared read of gaps");
    if (!request.dormant_writers.empty()) witness.reached("shared read beside a dormant gap");
    return read_as<detail::CommonRows>(
        lease, request, [&](Seq seq, const ModelOutbox::StoredRow& row) {
          detail::CommonRow common{.seq = seq,
                                   .lane_number = ModelLedger::lane_number(seq, *row.message),
                                   .message = row.message,
                                   .is_delayed = row.not_before > time.now()};
          common.is_whole = !common.is_delayed && !time.one_in(30);
          if (!common.is_whole) {
            common.message = std::make_shared<Message>(
                Message{.type = row.message->type, .key = row.message->key});
          }
          return common;
        });
  }

  std::shared_ptr<const detail::ParkedSummary> summary_for(const detail::Lease& lease) {
    if (!ledger.holds(lease)) {
      witness.reached("lease lost in a shared read");
      return nullptr;
    }
    auto summary = std::make_shared<detail::ParkedSummary>();
    for (const auto& [seq, row] : ledger.parked().rows()) {
      summary->last = seq;
      const std::optional<std::string>& key = row.parked.message->key;
      if (key && ledger.parked().holds(key)) summary->keys->insert(*key);
    }
    if (summary->keys->size() > 4) summary->keys.reset();
    return summary;
  }

  detail::KeysFound find_other_key(const detail::Lease& lease, const detail::KeySearch& search) {
    detail::KeysFound found;
    for (const auto [first, last] : search.ranges) {
      for (auto row = outbox.rows().lower_bound(first); row != outbox.rows().end(); ++row) {
        if (row->first > last) break;
        const auto& key = row->second.message->key;
        found.has_other =
            classify(row->first, row->second, lease.claim.lane).kind != SourceRow::Kind::other &&
            (!key || std::ranges::count(search.keys, *key) == 0);
        if (found.has_other) return found;
        found.passed.push_back(row->first);
        if (found.passed.size() >= search.most_rows) return found;
      }
    }
    return found;
  }

  std::vector<detail::DelayedRun> delayed_runs(detail::Range seqs, detail::RunLength length) {
    detail::RunFinder finder(length);
    for (const auto& [seq, row] : outbox.rows()) {
      if (seq >= seqs.first && seq <= seqs.last && row.not_before > time.now())
        finder.add(seq, ceil<Duration>(row.not_before - time.now()));
    }
    std::vector<detail::DelayedRun> runs = finder.finish();
    if (!runs.empty()) witness.reached("delayed rows put off");
    return runs;
  }

  std::list<LinkedLog> logs_;
  std::shared_ptr<detail::SharedReads> shared_;  ///< of the latest relay
};

}  // namespace

std::unique_ptr<ModelSource> model_log(Ground ground) { return std::make_unique<ModelLog>(ground); }

}  // namespace postrider::simulation
