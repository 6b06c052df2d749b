#include "sources/wal/wal_source.hpp"

#include <utility>

#include "ledger/records.hpp"
#include "operations/origin.hpp"
#include "sources/mapping/inspection.hpp"
#include "sources/mapping/skipping.hpp"
#include "sources/wal/wal_rows.hpp"

namespace postrider::tables {
namespace {

detail::WalRepair repair_for(detail::RecordMode mode) {
  using detail::WalRepair;
  if (mode == detail::RecordMode::new_only) return WalRepair::none;
  return mode == detail::RecordMode::forced ? WalRepair::all : WalRepair::publication;
}

class WalSource final : public detail::SourceAdapter, public detail::SourceInspector {
 public:
  WalSource(const Database& database, std::shared_ptr<detail::Ledger> ledger,
            const detail::SourceIdentity& identity, Table table)
      : engine_(detail::store_of(database).engine()),
        identity_(identity),
        ledger_(std::move(ledger)),
        tables_(detail::store_of(database).tables()),
        table_(std::move(table)),
        mapped_(identity.is_log() ? nullptr : std::make_unique<MappedTable>(tables_, table_)) {}

  void validate(std::span<const Destination> destinations) const override {
    if (mapped_) require_one_lane(destinations);
    for (const Destination& destination : destinations) {
      if (destination.lanes != 1) throw ConfigError("a destination of the WAL has one lane");
    }
  }

  void record(std::span<const detail::WantedDestination> given, detail::RecordMode mode) override {
    std::vector<detail::WantedDestination> wanted(given.begin(), given.end());
    if (mapped_) {
      // Nothing in such a table tells which rows a neutralized copy has from its original.
      if (detail::read_origin(engine_.begin_read()).neutralized_through &&
          !mapping()->is_marked()) {
        for (detail::WantedDestination& one : wanted) one.start = Start::now;
      }
      mapped_->vet(stage_of(reports_, wanted.empty() ? std::nullopt : wanted[0].start),
                   mode != detail::RecordMode::new_only);
    }
    ledger_->record(wanted, mode);
    for (const detail::WantedDestination& one : wanted) {
      const std::string id = ledger_->id_of(one.record);
      tables_.wal().prepare(id, wal_request(tables_, mapping().get(), id), repair_for(mode));
    }
  }

  std::unique_ptr<detail::SourceReader> open(const detail::Acquired& acquired) override {
    return open_wal_reader(tables_, mapped_.get(), acquired);
  }

  // The slot comes first, since a row leaves it before it is due among the parked.
  bool is_idle(const detail::DestinationRecord& destination) override {
    return tables_.wal().is_drained(ledger_->id_of(destination)) && ledger_->is_idle(destination);
  }

  void add_waiting(const std::string& destination_id, DestinationStatus& status,
                   std::int64_t most_rows) override {
    if (mapped_) add_waiting_rows(*mapping(), destination_id, status, most_rows);
  }

  // The log has all that its slot has. A table's rows may be in the slot alone.
  bool may_hold_uncounted(const detail::DestinationRecord& destination) override {
    return mapped_ && !tables_.wal().is_drained(ledger_->id_of(destination));
  }

  // The table's rows may be in the slot alone, so the next one is made at once.
  std::int64_t skip_waiting(const detail::SourceSkip& skip) override {
    if (!mapped_) return 0;
    const std::int64_t count = skip_waiting_rows(*mapping(), skip);
    if (skip.is_dry_run || !skip.destination_id) return count;
    const std::string& id = *skip.destination_id;
    detail::forget_slot(engine_, id, skip.extent, mapping()->is_marked());
    tables_.wal().prepare(id, wal_request(tables_, mapping().get(), id), detail::WalRepair::none);
    return count;
  }

  std::vector<detail::Finding> diagnose() override {
    if (!mapped_) return examine(nullptr);
    // Only its destination knows whether the WAL's first rows are sent, and a relay judges those.
    return tables::diagnose(tables_, table_, stage_of(reports_, Start::now),
                            [this](const Mapping& mapping) { return examine(&mapping); });
  }

 private:
  std::shared_ptr<const Mapping> mapping() { return mapped_ ? mapped_->mapping() : nullptr; }

  std::vector<detail::Finding> examine(const Mapping* mapping) {
    std::vector<std::string> ids;
    for (const auto& one : detail::read_records(engine_.begin_read())) {
      if (one.record.source == identity_) ids.push_back(one.id);
    }
    return tables_.wal().examine(ids, wal_request(tables_, mapping, ""));
  }

  detail::Engine& engine_;
  detail::SourceIdentity identity_;
  detail::Reports reports_{engine_, identity_, nullptr};
  std::shared_ptr<detail::Ledger> ledger_;  ///< it keeps the database open
  detail::Tables& tables_;
  Table table_;
  std::unique_ptr<MappedTable> mapped_;  ///< null for the log
};

}  // namespace

MessageSource from_wal(const Database& database, Table table) {
  if (!detail::store_of(database).tables().syntax().has_wal) {
    throw ConfigError(R"(only PostgreSQL's WAL can be read; set mode = "poll")");
  }
  const detail::SourceIdentity identity{.name = table.name, .reads_wal = true};
  const auto ledger = detail::open_ledger(database);
  const auto source = std::make_shared<WalSource>(database, ledger, identity, std::move(table));
  return detail::SourceAccess::assemble(
      database, ledger, source, std::make_shared<detail::SourceAdmin>(database, identity, source));
}

}  // namespace postrider::tables
