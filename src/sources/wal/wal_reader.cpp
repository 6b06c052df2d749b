#include "sources/wal/wal_reader.hpp"

#include <algorithm>
#include <utility>

#include "message/types.hpp"
#include "sources/mapping/copying_reader.hpp"
#include "sources/wal/wal_lookout.hpp"
#include "sources/wal/wal_progress.hpp"

namespace postrider::tables {
namespace {

using Event = detail::Wal::Event;
using RowKind = detail::SourceRow::Kind;

/// Behind another of its key, the lane would not refuse a row that has a flaw.
void remove_key(NamedRow& row) {
  auto keyless = std::make_shared<Message>(*row.copy.message);
  keyless->key.reset();
  row.copy.message = std::move(keyless);
}

/// The slot is confirmed up to a commit once every row before it is delivered or parked.
class WalReader final : public CopyingReader {
 public:
  WalReader(std::unique_ptr<detail::Wal> wal, std::unique_ptr<WalRows> table,
            const detail::Acquired& acquired)
      : CopyingReader(acquired),
        wal_(std::move(wal)),
        table_(std::move(table)),
        types_(acquired.lease.claim.destination.types) {}

 private:
  std::optional<NamedRows> read_named(const detail::Lease& /*lease*/, detail::Budget budget,
                                      detail::Instant /*now*/) override {
    NamedRows batch;
    std::size_t bytes = 0;
    // Each transaction also has its commit, even one that inserted nothing.
    for (std::size_t events = 0; !batch.cut_short; ++events) {
      std::optional<Event> event = lookout_.next();
      if (!event) break;
      if (event->kind != Event::Kind::row) {
        progress_.add_end(*event);
      } else if (take(*event, batch.rows)) {
        bytes += batch.rows.back().copy.message->payload.size();
      }
      batch.cut_short =
          batch.rows.size() >= budget.rows || bytes >= budget.bytes || events >= 4 * budget.rows;
    }
    if (!batch.rows.empty()) table_->check(batch.rows);
    pass_over_others(batch.rows);
    if (!batch.rows.empty() && !judge(batch.rows)) return std::nullopt;
    pass_over_others(batch.rows);
    progress_.confirm(*wal_);
    return batch;
  }

  bool has_other_keys(const detail::Lease& /*lease*/, std::span<const std::string> keys,
                      detail::Instant /*now*/) override {
    return lookout_.finds_other_key(keys, [this](const Row& values) {
      const std::optional<NamedRow> row = wanted_row(values);
      return row ? row->copy.message : nullptr;
    });
  }

  void mark(const Results& results) override {
    table_->mark(results);
    for (const std::string& name : results.delivered) progress_.settle(name);
    for (const std::string& name : results.put_aside) progress_.settle(name);
    progress_.confirm(*wal_);
  }

  bool may_be_withdrawn() override { return table_->may_be_withdrawn(); }

  std::set<std::string> no_longer_waiting(std::span<const std::string> row_ids) override {
    return table_->no_longer_waiting(row_ids);
  }

  void close(Closing how) override { how == Closing::orderly ? wal_->release() : wal_->hang_up(); }

  bool tend(detail::Instant /*now*/) override {
    const detail::Seq settled = wal_->tend().value_or(0);
    const bool has_moved = settled >= position().high && settled > 0;
    if (has_moved) position() = {settled};
    return has_moved;
  }

  [[nodiscard]] std::size_t kept_bytes() const override {
    return CopyingReader::kept_bytes() + lookout_.bytes();
  }

  /// A row from around the making of the slot comes twice.
  std::optional<NamedRow> wanted_row(const Row& values) {
    std::optional<NamedRow> row = table_->read(values);
    if (row &&
        (!detail::wants_type(types_, row->copy.message->type) || progress_.is_unsettled(row->name)))
      row.reset();
    return row;
  }

  bool take(const Event& event, std::vector<NamedRow>& rows) {
    std::optional<NamedRow> row = wanted_row(event.values);
    if (!row) return false;
    progress_.add_row(row->name);
    if (!event.flaw.empty()) row->flaw = event.flaw;
    rows.push_back(std::move(*row));
    return true;
  }

  void pass_over_others(std::vector<NamedRow>& rows) {
    std::erase_if(rows, [this](const NamedRow& row) {
      if (row.kind == RowKind::other) progress_.settle(row.name);
      return row.kind == RowKind::other;
    });
  }

  bool judge(std::vector<NamedRow>& rows) {
    std::vector<detail::Wal::Probe> probes;
    probes.reserve(rows.size());
    for (NamedRow& row : rows) {
      if (!row.flaw.empty()) remove_key(row);
      probes.push_back({row.copy.seq, row.copy.row_id, row.copy.message->key});
    }
    const auto judgement = wal_->judge(probes);
    if (!judgement) return false;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      auto& [name, copy, kind, age, flaw, address] = rows[at];
      kind = judgement->kinds[at];
      if (kind != RowKind::other && copy.not_before > judgement->now) kind = RowKind::delayed;
      age = judgement->now - std::max(copy.enqueued_at, copy.not_before.value_or(copy.enqueued_at));
    }
    return true;
  }

  std::unique_ptr<detail::Wal> wal_;
  WalLookout lookout_{*wal_};
  std::unique_ptr<WalRows> table_;
  const std::vector<std::string> types_;
  WalProgress progress_;
};

}  // namespace

std::unique_ptr<detail::SourceReader> make_wal_reader(std::unique_ptr<detail::Wal> wal,
                                                      std::unique_ptr<WalRows> rows,
                                                      const detail::Acquired& acquired) {
  return std::make_unique<WalReader>(std::move(wal), std::move(rows), acquired);
}

}  // namespace postrider::tables
