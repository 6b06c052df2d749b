#include "databases/mysql/numbering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <span>

#include "mysql_sql.hpp"

namespace postrider::mysql {
namespace {

constexpr std::size_t numbered_at_once = 2000;
constexpr std::size_t put_off_numbered_at_once = 500;
constexpr std::size_t skimmed_at_once = 20'000;
constexpr detail::Seq shortest_walked_run = 100;
constexpr int most_skims_in_a_turn = 5;
constexpr detail::Range all_rows{std::numeric_limits<detail::Seq>::min() + 1,
                                 std::numeric_limits<detail::Seq>::max() - 1};

/// The rows are ascending.
std::vector<detail::Range> runs_of(std::span<const std::int64_t> rows) {
  std::vector<detail::Range> runs;
  for (const std::int64_t row : rows) {
    if (runs.empty() || row != runs.back().last + 1) runs.push_back({row, row});
    runs.back().last = row;
  }
  return runs;
}

std::string is_among(std::span<const detail::Range> ranges) {
  std::vector<std::string> tests;
  for (const auto [first, last] : ranges)
    tests.push_back(fmt::format("inserted BETWEEN {} AND {}", first, last));
  return fmt::to_string(fmt::join(tests, " OR "));
}

template <class... Parts>
Result run_filled(Connection& db, std::string_view path, const Parts&... parts) {
  return db.run(fmt::format(fmt::runtime(sql::statement(path)), parts...));
}

/// Their `inserted`, ascending.
std::vector<std::int64_t> unnumbered(Connection& db, std::span<const detail::Range> among,
                                     std::size_t most) {
  std::vector<std::int64_t> rows;
  for (const Row& row : run_filled(db, "log/unnumbered", is_among(among), most).rows)
    rows.push_back(row[0].integer());
  std::ranges::sort(rows);
  rows.resize(std::min(rows.size(), most));
  return rows;
}

/// The rows are ascending. A long run of them is changed in one walk, and the others by a list.
void give_numbers(Connection& db, std::span<const std::int64_t> rows, detail::Seq last) {
  std::vector<std::int64_t> listed;
  std::string shifts;  // from the last of the listed runs to the first
  for (const detail::Range run : runs_of(rows)) {
    const detail::Seq shift = last + 1 - run.first;
    last += run.size();
    if (run.size() >= shortest_walked_run) {
      run_filled(db, "log/give_numbers", shift, is_among({&run, 1}), run.size());
      continue;
    }
    shifts.insert(0, fmt::format(" WHEN inserted >= {} THEN {}", run.first, shift));
    for (std::int64_t row = run.first; row <= run.last; ++row) listed.push_back(row);
  }
  if (!listed.empty()) {
    run_filled(db, "log/give_numbers", fmt::format("CASE{} END", shifts),
               fmt::format("inserted IN ({})", fmt::join(listed, ",")), listed.size());
  }
  db.run("UPDATE postrider_log SET last_seq = $1", Row{last});
}

}  // namespace

std::optional<detail::Seq> Numbering::last_if_any_waits(Connection& db) {
  const Result found = db.run(sql::statement("log/last_if_any_waits"));
  return found.rows.empty() ? std::nullopt : std::optional(found.scalar().integer());
}

Numbering::Done Numbering::number_some(Connection& db, detail::Seq last, bool also_put_off) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(life_, db.life()) != db.life()) put_off_ = {};
  std::vector<std::int64_t> rows = next_rows(db);
  const bool is_full = rows.size() == numbered_at_once;
  // Another process may have numbered them meanwhile.
  for (bool wants_more = also_put_off; wants_more && !put_off_.empty();) {
    const std::vector<detail::Range> lot = put_off_.take(put_off_numbered_at_once);
    const std::vector<std::int64_t> found = unnumbered(db, lot, put_off_numbered_at_once);
    rows.insert(rows.end(), found.begin(), found.end());
    wants_more = found.empty();
  }
  std::ranges::sort(rows);
  if (!rows.empty()) give_numbers(db, rows, last);
  return {last + std::ssize(rows), is_full};
}

// Rows of one key that did not overlap were inserted in their order, and all that one statement
// sees have committed, so their numbers keep that order.
std::vector<std::int64_t> Numbering::next_rows(Connection& db) {
  std::vector<std::int64_t> rows;
  for (int skims = 0; skims <= most_skims_in_a_turn; ++skims) {
    detail::RangeSet others({&all_rows, 1});
    for (const detail::Range run : put_off_.seqs().ranges()) others.remove(run);
    const std::size_t most = skims == 0 ? numbered_at_once : skimmed_at_once;
    rows = unnumbered(db, others.ranges(), most);
    const std::size_t found = rows.size();
    if (found >= put_off_numbered_at_once) put_off_delayed(db, rows);
    std::erase_if(rows, [&](auto row) { return !put_off_.seqs().within({row, row}).empty(); });
    if (found < most || 2 * rows.size() > most) break;
  }
  rows.resize(std::min(rows.size(), numbered_at_once));
  return rows;
}

void Numbering::put_off_delayed(Connection& db, std::span<const std::int64_t> rows) {
  constexpr detail::RunLength length;
  std::vector<detail::Range> runs = runs_of(rows);
  std::erase_if(runs, [&](detail::Range run) { return run.size() < length.least; });
  if (runs.empty()) return;
  detail::RunFinder finder(length);
  for (const Row& row : run_filled(db, "log/delayed_unnumbered", is_among(runs)).rows)
    finder.add(row[0].integer(), Duration(row[1].integer()));
  for (const detail::DelayedRun& run : finder.finish()) {
    if (put_off_.is_full()) return;
    put_off_.add(run.seqs, detail::Instant::clock::now() + run.first_due_in);
  }
}

}  // namespace postrider::mysql
