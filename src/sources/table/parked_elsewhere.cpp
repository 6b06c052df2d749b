#include "sources/table/parked_elsewhere.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

#include <postrider/errors.hpp>

#include "base/text.hpp"
#include "sources/mapping/values.hpp"

namespace postrider::tables {
namespace {

constexpr std::size_t digest_size = 64;
/// Then the rows are read again, which takes a small part of this time.
constexpr std::chrono::seconds known_for{5};
constexpr Duration known_longer_for_each{3};

constexpr std::string_view not_text = "(not text)";

/// A ledger may take only text, whatever bytes the table's ids hold.
std::string stored_id(const std::string& row_id) {
  if (detail::is_text(row_id) && !row_id.starts_with(not_text)) return row_id;
  return std::string(not_text) + "\\x" + detail::to_hex(row_id);
}

std::string id_in_name(const std::string& name) {
  const std::string stored = name.substr(digest_size);
  return stored.starts_with(not_text) ? bytes_in(stored.substr(not_text.size())).value() : stored;
}

std::vector<std::string> names_in(const detail::Holdings& holdings) {
  std::vector<std::string> names;
  names.reserve(holdings.rows.size());
  for (const auto& row : holdings.rows) names.push_back(name_of(row.row_id, row.digest));
  std::ranges::sort(names);
  return names;
}

/// Those of the names whose rows the table still has.
std::vector<std::string> same_rows(TableWork& work, RowIds names) {
  std::vector<std::string> same(names.begin(), names.end());
  if (same.empty()) return same;
  const std::map<std::string, std::string> digests = work.digests(ids_in(names));
  std::erase_if(same, [&](const std::string& name) {
    const auto found = digests.find(id_in_name(name));
    return found == digests.end() || !name.starts_with(found->second);
  });
  return same;
}

/// Those that the rows with other contents have by now.
std::vector<std::string> new_names(TableWork& work, RowIds names) {
  const std::set<std::string> before(names.begin(), names.end());
  std::vector<std::string> changed;
  for (const auto& [row_id, digest] : work.digests(ids_in(names))) {
    if (std::string name = name_of(stored_id(row_id), digest); !before.contains(name))
      changed.push_back(std::move(name));
  }
  return changed;
}

void require_unchanged(TableWork& work, RowIds names, std::string_view when) {
  if (new_names(work, names).empty()) return;
  throw Error(fmt::format(
      "a column of a row's message, such as created_at, changes {}, so the row would be taken for "
      "a new one and sent without end. Keep that column from changing, or leave it out of the "
      "mapping",
      when));
}

}  // namespace

std::vector<std::string> ids_in(RowIds names) {
  std::vector<std::string> row_ids(names.size());
  std::ranges::transform(names, row_ids.begin(), id_in_name);
  return row_ids;
}

std::vector<std::string> same_rows_among(TableWork& work, RowIds names, RowIds row_ids) {
  const std::set<std::string> wanted(row_ids.begin(), row_ids.end());
  std::vector<std::string> among(names.begin(), names.end());
  std::erase_if(among, [&](const std::string& name) { return !wanted.contains(id_in_name(name)); });
  return same_rows(work, among);
}

std::optional<std::string> present_name(TableWork& work, const std::string& row_id) {
  const std::map<std::string, std::string> digests = work.digests({&row_id, 1});
  const auto found = digests.find(row_id);
  if (found == digests.end()) return std::nullopt;
  return name_of(stored_id(row_id), found->second);
}

bool is_unchanged(TableWork& work, const std::string& name) {
  if (present_name(work, id_in_name(name)) == name) return true;
  require_steady_rows(work, {&name, 1});
  return false;
}

void mark_same_rows(TableWork& work, RowIds delivered, std::span<const Failure> failures) {
  std::vector<std::string> failed;
  for (const Failure& failure : failures) failed.push_back(failure.row_id);
  failed = same_rows(work, failed);
  const std::set<std::string> same(failed.begin(), failed.end());
  std::vector<Failure> to_note;
  for (const Failure& failure : failures) {
    if (same.contains(failure.row_id))
      to_note.emplace_back(failure).row_id = id_in_name(failure.row_id);
  }
  work.mark(ids_in(same_rows(work, delivered)), {}, to_note);
  require_unchanged(work, failed, "when its failure is noted");
}

// One change may be the application's, so it takes two.
void require_steady_rows(TableWork& work, RowIds names) {
  require_unchanged(work, new_names(work, names), "each time it is read");
}

std::set<std::string> ParkedElsewhere::recognise(PolledTable& table,
                                                 const std::string& destination_id,
                                                 RowIds row_ids) {
  std::vector<std::string> stored(row_ids.size());
  std::ranges::transform(row_ids, stored.begin(), stored_id);
  const std::vector<std::string> names = names_in(ledger_.look_up(destination_id, stored, {}));
  const auto parked = ids_in(same_rows(*table.begin(PolledTable::Purpose::read), names));
  return {parked.begin(), parked.end()};
}

std::vector<std::string> ParkedElsewhere::unparked(PolledTable& table,
                                                   const std::string& destination_id,
                                                   std::vector<std::string> row_ids,
                                                   detail::Instant now) {
  {
    const std::scoped_lock lock(mutex_);
    const auto count = static_cast<std::int64_t>(known_.size());
    if (now >= known_since_ + known_for + count * known_longer_for_each) known_.forget_all();
    if (known_.size() == 0) known_since_ = now;
  }
  return known_.others(std::move(row_ids),
                       [&](RowIds some) { return recognise(table, destination_id, some); });
}

void ParkedElsewhere::sort_out(const std::string& destination_id, std::vector<NamedRow>& rows) {
  if (rows.empty()) return;
  std::vector<std::string> row_ids;
  std::set<std::string> keys;
  for (NamedRow& row : rows) {
    row.copy.row_id = row_ids.emplace_back(stored_id(row.copy.row_id));
    row.name = name_of(row.copy.row_id, row.copy.digest);
    if (row.copy.message->key) keys.insert(*row.copy.message->key);
  }
  const detail::Holdings holdings =
      ledger_.look_up(destination_id, row_ids, std::vector(keys.begin(), keys.end()));
  const std::vector<std::string> parked = names_in(holdings);
  std::erase_if(rows,
                [&](const NamedRow& row) { return std::ranges::binary_search(parked, row.name); });
  hold(rows, holdings.keys);
}

}  // namespace postrider::tables
