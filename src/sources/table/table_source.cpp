#include "sources/table/table_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>
#include <utility>

#include "base/text.hpp"
#include "ledger/records.hpp"
#include "sources/mapping/inspection.hpp"
#include "sources/mapping/skipping.hpp"
#include "sources/table/parked_elsewhere.hpp"
#include "sources/table/sql_id_scan.hpp"
#include "sources/table/sql_table.hpp"
#include "sources/table/table_reader.hpp"

namespace postrider::tables {
namespace {

using detail::Finding;

/// Relays that keep their state beside the table would send its rows too, and the copies that they
/// parked would be forgotten. A role that may not see their record cannot be told.
std::optional<std::string> other_state_of(detail::Store& store, const std::string& table) try {
  const int version = store.schema().installed_version();
  if (version == 0) return std::nullopt;
  if (version < detail::latest_schema_version) {
    return fmt::format(
        "the database of {:?} has Postrider's schema at version {}, so older relays may be "
        "delivering that table. Upgrade it first with: postrider migrate --db URL",
        table, version);
  }
  for (const detail::StoredRecord& one : detail::read_records(store.engine().begin_read())) {
    const detail::SourceIdentity& source = one.record.source;
    if (!source.address.empty() || !detail::may_be_one_source(source, {table})) continue;
    return fmt::format(
        "the table {:?} has the destination {:?} on record in its own database. Stop the relays "
        "that have no state, and with their configuration run: postrider destination remove {} "
        "--force",
        table, one.record.name, detail::shell_word(one.record.name));
  }
  return std::nullopt;
} catch (const TransientError&) {
  throw;
} catch (const Error&) {
  return std::nullopt;
}

class TableSource final : public detail::SourceAdapter, public detail::SourceInspector {
 public:
  TableSource(TableHome home, Table table, const Database& state,
              std::shared_ptr<detail::Ledger> ledger, const detail::SourceIdentity& identity)
      : home_(std::move(home)),
        reports_(detail::store_of(state).engine(), identity, nullptr),
        ledger_(std::move(ledger)),
        table_(std::move(table)),
        elsewhere_(identity.address.empty() ? nullptr
                                            : std::make_unique<ParkedElsewhere>(*ledger_)) {}

  void validate(std::span<const Destination> destinations) const override {
    const auto require = [](bool holds, const char* rule) {
      if (!holds) throw ConfigError(rule);
    };
    require_one_lane(destinations);
    for (const Destination& destination : destinations) {
      require(destination.types.empty(), "a polled table's destination takes all types");
      require(destination.start != Start::now,
              "a polled table's destination starts at its oldest pending row");
    }
  }

  void record(std::span<const detail::WantedDestination> wanted, detail::RecordMode mode) override {
    if (const auto other = other_state()) throw ConfigError(*other);
    mapped_.vet(stage_of(reports_, Start::oldest), mode != detail::RecordMode::new_only);
    ledger_->record(wanted, mode);
  }

  std::unique_ptr<detail::SourceReader> open(const detail::Acquired& acquired) override {
    return open_table_reader(
        {open_sql_table(mapped_, *ledger_), owed_, elsewhere_.get(), std::random_device()()},
        acquired);
  }

  // The table comes first, since a row leaves it before it is due among the parked.
  bool is_idle(const detail::DestinationRecord& destination) override {
    return (is_drained(ledger_->id_of(destination)) || is_paused()) &&
           ledger_->is_idle(destination);
  }

  bool is_shared() override { return mapped_.mapping()->is_shared(); }

  void add_waiting(const std::string& destination_id, DestinationStatus& status,
                   std::int64_t most_rows) override {
    const auto mapping = mapped_.mapping();
    if (!elsewhere_) return add_waiting_rows(*mapping, destination_id, status, most_rows);
    const bool is_whole =
        visit_unparked(destination_id, mapping->waiting_ids(false), [&](RowIds row_ids) {
          add_backlog(*mapping, mapping->waiting_by_id(row_ids), {}, status);
          return (most_rows -= std::ssize(row_ids)) > 0;
        });
    status.estimated = status.estimated || !is_whole;
  }

  bool may_hold_uncounted(const detail::DestinationRecord& /*destination*/) override {
    return false;  // it takes all types, so no change gives up a row
  }

  std::int64_t skip_waiting(const detail::SourceSkip& skip) override {
    return skip_waiting_rows(*mapped_.mapping(), skip);
  }

  std::vector<Finding> diagnose() override {
    const Stage stage = stage_of(reports_, Start::oldest);
    try {
      std::vector<Finding> findings = tables::diagnose(tables_, table_, stage);
      if (const auto other = other_state())
        findings.push_back(
            {"state", Finding::Level::problem, "a relay would refuse to start", *other});
      return findings;
    } catch (const TransientError& error) {
      if (!elsewhere_) throw;
      return {{"table", Finding::Level::problem, error.what(),
               "check the source's url and its password, and that the table's database is up"}};
    }
  }

 private:
  [[nodiscard]] std::optional<std::string> other_state() const {
    if (!elsewhere_ || !home_.whole) return std::nullopt;
    return other_state_of(detail::store_of(*home_.whole), table_.name);
  }

  /// Gives `visit` the ids of the `rows` that are not parked, some at a time and for as long as it
  /// returns true. Returns whether it did to the end.
  template <class Visit>
  bool visit_unparked(const std::string& destination_id, Select rows, const Visit& visit) {
    const auto table = open_sql_table(mapped_, *ledger_);
    rows.limit = rows.limit.value_or(std::numeric_limits<int>::max());
    const auto scan = scan_ids(mapped_.mapping(), std::move(rows));
    for (std::vector<std::string> some; !(some = scan->next(ParkedElsewhere::most_ids)).empty();) {
      some = elsewhere_->unparked(*table, destination_id, some, detail::Instant::clock::now());
      if (!some.empty() && !visit(some)) return false;
    }
    return true;
  }

  bool is_drained(const std::string& destination_id) {
    const auto mapping = mapped_.mapping();
    if (!elsewhere_) {
      Select due = mapping->unparked(true);
      due.limit = 1;
      return tables_.execute(mapping->sql().select(due), {destination_id}).rows.empty();
    }
    // A backlog shows in the last row, without a scan past all that are parked.
    const auto stop = [](RowIds /*row_ids*/) { return false; };
    return visit_unparked(destination_id, mapping->last_waiting(), stop) &&
           visit_unparked(destination_id, mapping->waiting_ids(true), stop);
  }

  [[nodiscard]] bool is_paused() const {
    return std::ranges::any_of(reports_.destinations(), &detail::RecordedDestination::paused);
  }

  TableHome home_;
  detail::Reports reports_;
  std::shared_ptr<detail::Ledger> ledger_;  ///< it keeps the database of `reports_` open
  Table table_;
  std::unique_ptr<ParkedElsewhere> elsewhere_;  ///< null if the ledger is in the table's database
  detail::Tables& tables_ = *home_.tables;
  MappedTable mapped_{tables_, table_};
  OwedMarks owed_;
};

}  // namespace

MessageSource polled_table(const TableHome& home, Table table, const Database& state,
                           const detail::SourceIdentity& identity) {
  const auto ledger = detail::open_ledger(state);
  const auto source =
      std::make_shared<TableSource>(home, std::move(table), state, ledger, identity);
  return detail::SourceAccess::assemble(
      home.whole.value_or(state), ledger, source,
      std::make_shared<detail::SourceAdmin>(state, identity, source));
}

}  // namespace postrider::tables
