#include "sources/table/table_walk.hpp"

#include <algorithm>
#include <chrono>
#include <iterator>
#include <set>
#include <unordered_set>
#include <utility>

namespace postrider::tables {
namespace {

using namespace std::chrono_literals;

/// A scan has room for these, and for twice the rows that the last one passed over.
constexpr std::size_t least_scanned_rows = 10'000;
constexpr auto longest_standstill = PolledTable::longest_idle * 2 / 3;

/// For each parked row that a scan has passed: the least time until the next, and the most.
constexpr auto pause_for_each = 10us;
constexpr auto rest_for_each = 300us;

}  // namespace

TableWalk::TableWalk(PolledTable& table, ParkedElsewhere& parked, std::string destination_id)
    : table_(table), parked_(parked), destination_id_(std::move(destination_id)) {
  parked_.forget_all();  // another relay may have had the lane, or a database have been restored
}

bool TableWalk::find_rows(const RowsInHand& in_hand, detail::Instant now) {
  tend(now);
  if (!found_.empty()) return true;
  if (!scan_) {
    if (!is_time_to_scan(now)) return false;
    begin_scan();
  }
  moved_at_ = now;
  std::vector<std::string> row_ids = scan_->next(ParkedElsewhere::most_ids);
  const bool is_at_end = row_ids.size() < ParkedElsewhere::most_ids;
  const bool is_cut = cut_at_anchor(row_ids);
  const std::size_t count = row_ids.size();
  row_ids = parked_.unparked(table_, destination_id_, std::move(row_ids), now);
  tally_.scanned += count;
  tally_.parked += count - row_ids.size();
  pass_over(in_hand, row_ids);
  found_.assign(row_ids.begin(), row_ids.end());
  if (is_at_end || is_cut) end_scan(is_cut, now);
  return !found_.empty();
}

// A row that commits late is not the last, and so is found only once the rest is over. That grows
// from nothing, since such a row most likely comes soon after others.
bool TableWalk::is_time_to_scan(detail::Instant now) {
  if (is_incomplete_ || tally_.parked == 0) return true;
  if (now < pause_until_) return false;
  const std::string before = std::exchange(last_waiting_, table_.last_waiting());
  return now >= rest_until_ || last_waiting_ != before;
}

void TableWalk::begin_scan() {
  const Tally before = std::exchange(tally_, {});
  const std::optional<Anchor> former = std::exchange(anchor_, std::nullopt);
  // A table that stays empty is spared the look, and a shared one has no order to keep.
  if (!table_.is_shared() && (before.scanned > 0 || is_incomplete_)) {
    anchor_ = Anchor{table_.last_waiting()};
    if (!anchor_->row_id.empty())
      anchor_->name = present_name(*table_.begin(PolledTable::Purpose::read), anchor_->row_id);
  }
  // Rows that follow the same anchor twice are not newer than it, but tied with it.
  may_pass_anchor_ = table_.is_shared() || (before.is_beyond_anchor && former && anchor_ &&
                                            former->row_id == anchor_->row_id);
  tally_.is_at_anchor = !anchor_ || !anchor_->name;
  most_rows_ = least_scanned_rows + 2 * (before.scanned - before.taken);
  scan_ = table_.scan(most_rows_);
}

bool TableWalk::cut_at_anchor(std::vector<std::string>& row_ids) {
  auto beyond = row_ids.begin();
  for (; beyond != row_ids.end() && !tally_.is_at_anchor; ++beyond)
    tally_.is_at_anchor = *beyond == anchor_->row_id;
  if (beyond == row_ids.end()) return false;
  tally_.is_beyond_anchor = true;
  if (!may_pass_anchor_) row_ids.erase(beyond, row_ids.end());
  return !may_pass_anchor_;
}

void TableWalk::end_scan(bool is_cut, detail::Instant now) {
  scan_.reset();
  is_incomplete_ = tally_.scanned >= most_rows_ || (is_cut && tally_.parked == 0);
  const auto parked = static_cast<std::int64_t>(tally_.parked);
  const auto pause = parked * pause_for_each;
  rest_ = is_cut || tally_.scanned > tally_.parked
              ? pause
              : std::clamp(2 * rest_, pause + 10ms, parked * rest_for_each + 1s);
  pause_until_ = now + pause;
  rest_until_ = now + rest_;
}

void TableWalk::pass_over(const RowsInHand& in_hand, std::vector<std::string>& row_ids) {
  const std::vector<std::string> names = names_in_hand(in_hand);
  const std::vector<std::string> ids = ids_in(names);
  std::unordered_set<std::string> passed(ids.begin(), ids.end());
  if (!table_.is_shared()) {
    taken_.keep_only(passed);
    std::vector<std::string> suspects;
    std::ranges::copy_if(row_ids, std::back_inserter(suspects),
                         [&](const std::string& row_id) { return passed.contains(row_id); });
    const auto recognise = [&](RowIds some) {
      const auto same =
          ids_in(same_rows_among(*table_.begin(PolledTable::Purpose::read), names, some));
      return std::set(same.begin(), same.end());
    };
    for (const std::string& row_id : taken_.others(std::move(suspects), recognise))
      passed.erase(row_id);
  }
  std::erase_if(row_ids, [&](const std::string& row_id) { return passed.contains(row_id); });
}

std::optional<NamedRows> TableWalk::take(TableWork& work, detail::Budget budget) {
  auto end = found_.begin() + static_cast<std::ptrdiff_t>(std::min(budget.rows, found_.size()));
  std::optional<NamedRows> batch = work.take(std::vector(found_.begin(), end), budget);
  if (!batch) return batch;
  if (anchor_ && anchor_->name &&
      !is_unchanged(*table_.begin(PolledTable::Purpose::read), *anchor_->name)) {
    start_over();
    return NamedRows{.cut_short = true};
  }
  if (batch->cut_short) {
    end = batch->rows.empty() ? found_.begin()
                              : std::find(found_.begin(), end, batch->rows.back().name) + 1;
  }
  found_.erase(found_.begin(), end);
  // Only now, since a row may have been parked after it was found, also by another relay.
  parked_.sort_out(destination_id_, batch->rows);
  if (!table_.is_shared()) {
    std::vector<std::string> names;
    for (const NamedRow& row : batch->rows) names.push_back(row.name);
    taken_.remember(ids_in(names));
  }
  tally_.taken += batch->rows.size();
  batch->cut_short = batch->cut_short || has_more();
  return batch;
}

void TableWalk::start_over() {
  scan_.reset();
  found_.clear();
  taken_.forget_all();
  is_incomplete_ = true;
}

void TableWalk::tend(detail::Instant now) {
  if (scan_ && now >= moved_at_ + longest_standstill) start_over();
}

}  // namespace postrider::tables
