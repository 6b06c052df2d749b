#include "sources/table/sql_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sources/mapping/statements/marking.hpp"
#include "sources/table/sql_id_scan.hpp"
#include "sources/table/sql_key_scan.hpp"

namespace postrider::tables {
namespace {

static_assert(PolledTable::longest_idle == detail::Tables::longest_idle);

/// What is read at once of rows that are only to be recognised.
constexpr std::size_t most_digested_bytes = 16U << 20U;

class SqlWork final : public TableWork {
 public:
  /// Without a transaction, each statement has one of its own.
  SqlWork(std::shared_ptr<const Mapping> mapping, detail::Ledger& ledger,
          std::unique_ptr<detail::TableTransaction> transaction, bool is_checked = false)
      : mapping_(std::move(mapping)),
        ledger_(ledger),
        transaction_(std::move(transaction)),
        is_checked_(is_checked) {}

 private:
  std::optional<NamedRows> take_next(const std::string& destination_id, detail::Budget budget,
                                     RowIds except) override {
    std::vector<Row> found = claim(mapping_->next_rows(budget, except), {destination_id});
    const bool is_full = found.size() >= budget.rows;
    const bool is_cut = complete(found, budget) >= budget.bytes;
    std::optional<NamedRows> batch = to_send(found, is_full || is_cut);
    if (!batch) return batch;
    hold_keys(destination_id, found, batch->rows);
    for (std::size_t at = 0; mapping_->has_addresses() && at < found.size(); ++at)
      batch->rows[at].address = found[at].back().text();
    return batch;
  }

  std::optional<NamedRows> take(RowIds row_ids, detail::Budget budget) override {
    std::map<std::string, Row> by_id;
    for (Row& row : claim(mapping_->these_rows(row_ids, budget.bytes, true), {}))
      by_id.emplace(id_in(row), std::move(row));
    std::vector<Row> found;
    std::vector<std::string> missing;
    for (const std::string& id : row_ids) {
      if (auto row = by_id.extract(id)) {
        found.push_back(std::move(row.mapped()));
      } else {
        missing.push_back(id);
      }
    }
    require_found_by_id(*mapping_, queries(), missing);
    const bool is_cut = complete(found, budget) >= budget.bytes;
    std::optional<NamedRows> batch = to_send(found, is_cut);
    for (std::size_t at = 0; batch && at < found.size(); ++at)
      batch->rows[at].copy.digest = mapping_->digest(found[at]);
    return batch;
  }

  std::map<std::string, std::string> digests(RowIds row_ids) override {
    std::map<std::string, std::string> all;
    for (const RowIds some : mapping_->sql().in_parts(row_ids)) {
      for (Row& row : run(mapping_->these_rows(some, most_digested_bytes, false))) {
        std::vector<Row> one;
        one.push_back(std::move(row));
        fetch_large_payloads(one);
        if (!one.empty()) all.emplace(id_in(one[0]), mapping_->digest(one[0]));
      }
    }
    return all;
  }

  std::vector<std::string> lock(RowIds row_ids) override {
    std::vector<std::string> locked;
    for (const RowIds some : mapping_->sql().in_parts(row_ids)) {
      for (const Row& row : claim(mapping_->waiting_by_id(some), {})) locked.push_back(id_in(row));
    }
    return locked;
  }

  void mark(RowIds delivered, RowIds addresses, std::span<const Failure> failures) override {
    mark_rows(*mapping_, *transaction_, delivered, failures, addresses);
  }
  void try_marking(RowIds row_ids) override {
    tables::try_marking(*mapping_, *transaction_, row_ids);
  }
  void commit() override { transaction_->commit(); }

  detail::TableQueries& queries() {
    if (transaction_) return *transaction_;
    return mapping_->tables();
  }

  std::vector<Row> run(Select select, const Row& parameters = {}) {
    if (is_checked_) select.locking = Locking::keep;
    return queries().execute(mapping_->sql().select(select), parameters).rows;
  }

  std::vector<Row> claim(Select select, const Row& parameters) {
    if (mapping_->is_shared()) select.locking = Locking::claim;
    return run(std::move(select), parameters);
  }

  [[nodiscard]] std::string id_in(const Row& row) const {
    return name_in(mapping_->id(), row[0]).value();
  }

  /// Drops the rows that are beyond the budget's bytes, and gives the others their payloads.
  /// Returns the size of those.
  std::size_t complete(std::vector<Row>& rows, detail::Budget budget) {
    std::size_t bytes = 0;
    auto row = rows.begin();
    for (; row != rows.end() && bytes < budget.bytes; ++row) {
      const Value& size = (*row)[mapping_->field_count()];
      bytes += size.is_null() ? 0 : static_cast<std::size_t>(size.integer());
    }
    rows.erase(row, rows.end());
    budget.require_room(bytes);
    fetch_large_payloads(rows);
    return bytes;
  }

  void fetch_large_payloads(std::vector<Row>& rows) {
    const auto lacks_payload = [&](const Row& row) {
      return row[Mapping::payload_field].is_null() && !row[mapping_->field_count()].is_null();
    };
    std::map<std::string, Row*> large;
    std::vector<std::string> row_ids;
    for (Row& row : rows) {
      if (lacks_payload(row)) large[row_ids.emplace_back(row[0].text())] = &row;
    }
    if (large.empty()) return;
    for (Row& row : run(mapping_->payloads(row_ids))) {
      if (row[1].is_null() && !row[2].is_null()) {
        throw Error(
            fmt::format("a payload in {:?} has {} bytes; raise the server's max_allowed_packet",
                        mapping_->table().name, row[2].integer()));
      }
      const auto asked = large.find(row[0].text());
      if (asked == large.end()) continue;
      (*asked->second)[Mapping::payload_field] = std::move(row[1]);
      (*asked->second)[mapping_->field_count()] = std::move(row[2]);
    }
    std::erase_if(rows, lacks_payload);  // they have been deleted since
  }

  std::optional<NamedRows> to_send(const std::vector<Row>& found, bool cut_short) {
    NamedRows batch{.cut_short = cut_short};
    if (found.empty()) return batch;
    const Time now = mapping_->time_of(found[0]);
    batch.rows.reserve(found.size());
    for (const Row& row : found) batch.rows.push_back(mapping_->read(row, now));
    if (!mapping_->is_current(queries())) return std::nullopt;
    if (!mapping_->large_objects_in(batch.rows, queries()).empty())
      throw Error(std::string(Mapping::large_object_flaw));
    return batch;
  }

  /// The poll looks for a key as the database spells it, but a parked row has it as it is sent.
  void hold_keys(const std::string& destination_id, const std::vector<Row>& found,
                 std::vector<NamedRow>& rows) {
    const std::size_t key_place = mapping_->place_of(mapping_->table().columns.key);
    std::vector<std::string> respelled;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const std::optional<std::string>& key = rows[at].copy.message->key;
      if (!key) continue;
      if (!found[at][mapping_->field_count() + 1].is_null()) {
        rows[at].kind = detail::SourceRow::Kind::held;
      } else if (*key != found[at][key_place].text()) {
        respelled.push_back(*key);
      }
    }
    if (!respelled.empty()) hold(rows, ledger_.look_up(destination_id, {}, respelled).keys);
  }

  const std::shared_ptr<const Mapping> mapping_;
  detail::Ledger& ledger_;
  std::unique_ptr<detail::TableTransaction> transaction_;
  const bool is_checked_;
};

class SqlTable final : public PolledTable {
 public:
  SqlTable(MappedTable& table, detail::Ledger& ledger) : table_(table), ledger_(ledger) {}

 private:
  [[nodiscard]] bool is_shared() const override { return mapping_->is_shared(); }
  [[nodiscard]] bool may_be_withdrawn() const override {
    return !mapping_->states().conditions().empty();
  }

  void look_again() override { mapping_ = table_.look_again(); }

  std::unique_ptr<TableWork> begin(Purpose purpose) override {
    if (purpose == Purpose::read) return std::make_unique<SqlWork>(mapping_, ledger_, nullptr);
    using To = detail::Tables::Purpose;
    const bool is_checked = purpose == Purpose::checked_write;
    const To write = is_checked ? To::checked_write : To::write;
    const To claim = purpose == Purpose::first_claim ? To::first_claim : To::further_claim;
    auto transaction =
        mapping_->tables().begin(is_checked || purpose == Purpose::write ? write : claim);
    if (!transaction) return nullptr;
    return std::make_unique<SqlWork>(mapping_, ledger_, std::move(transaction), is_checked);
  }

  std::set<std::string> no_longer_waiting(RowIds row_ids) override {
    return table_.look_again()->no_longer_waiting(row_ids);
  }

  std::unique_ptr<IdScan> scan(std::size_t most_rows) override {
    Select ids = mapping_->waiting_ids(true);
    ids.limit = most_rows;
    if (is_shared() || mapping_->sql().syntax().has_snapshots)
      return scan_ids(mapping_, std::move(ids));
    return scan_ids_twice(*mapping_, ids);
  }

  std::string last_waiting() override {
    const std::vector<Row> last = mapping_->sql().rows(mapping_->last_waiting());
    return last.empty() ? "" : name_in(mapping_->id(), last[0][0]).value();
  }

  std::unique_ptr<KeyScan> scan_keys(const std::string& destination_id,
                                     const std::optional<std::string>& after) override {
    return scan_sql_keys(mapping_, destination_id, after);
  }

  MappedTable& table_;
  detail::Ledger& ledger_;
  std::shared_ptr<const Mapping> mapping_ = table_.mapping();
};

}  // namespace

std::unique_ptr<PolledTable> open_sql_table(MappedTable& table, detail::Ledger& ledger) {
  return std::make_unique<SqlTable>(table, ledger);
}

}  // namespace postrider::tables
