#include "ledger/parked_choice.hpp"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

#include "databases/parameters.hpp"

namespace postrider::detail {
namespace {

constexpr std::size_t size_column = 4;
constexpr std::size_t key_held_column = 7;
constexpr std::size_t key_column = 8;
constexpr std::size_t place_column = 9;
constexpr std::size_t message_column = 10;

ParkedMessage standing_in(const Row& listed) {
  Cells row(listed);
  return {row.number(), parse_parked_state(row.text()), row.small(), row.flag()};
}

/// From the columns of `messages` that follow the number.
void add_message(const Work& work, Cells row, ParkedMessage& parked) {
  StoredMessage stored = stored_message(work, row);
  parked.message = std::move(stored.message);
  parked.age = stored.age;
  parked.row_id = row.bytes();
  parked.digest = row.bytes();
  parked.error = row.text();
  parked.replays = row.small();
}

}  // namespace

ParkedChoice::ParkedChoice(const Work& work, const Lease& lease, const ParkedRequest& request)
    : work_(work),
      lease_(lease),
      request_(request),
      in_memory_(json_list(request.in_memory)),
      most_behind_(std::max<std::int64_t>(
          std::min(as_limit(request.rows_per_key), as_limit(request.budget.rows)) - 1, 0)),
      passed_over_(request.in_memory.begin(), request.in_memory.end()),
      spending_(request.budget) {}

bool ParkedChoice::list(std::string_view path, std::int64_t spare_rows,
                        std::initializer_list<Value> more, const Work::Take& take) {
  // Enough to see the next head after the line in which the budget ends.
  const std::int64_t limit = spending_.rows_left() + most_behind_ + 2 + spare_rows;
  const std::size_t bytes =
      std::min<std::size_t>(request_.budget.bytes, std::numeric_limits<std::int64_t>::max());
  Row parameters = lease_parameters(
      work_, lease_, {in_memory_, limit, most_behind_, spending_.rows_left(), bytes});
  parameters.insert(parameters.end(), more);
  ++queries_;
  has_seen_lease_ = false;
  std::int64_t listed = 0;
  work_.scan(path, parameters, [&](const Row& row) {
    ++listed;
    has_seen_lease_ = has_seen_lease_ || is_opening(row);
    return take(row);
  });
  return listed >= limit;
}

bool ParkedChoice::is_full() const {
  return spending_.exhausted() || queries_ > most_queries_in_a_read;
}

void ParkedChoice::take_head(const Row& listed, bool is_set_aside) {
  ParkedMessage head = standing_in(listed);
  line_goes_on_ = !passed_over_.contains(head.seq);
  if (!line_goes_on_) return;
  if (is_set_aside) head.state = ParkedState::set_aside;
  head.key_held = Cells(listed, key_held_column).flag();
  take(listed, std::move(head));
  const std::int64_t most = std::min(most_behind_, spending_.rows_left());
  if (listed[place_column].is_null() || most == 0) return;
  ++queries_;
  work_.scan(
      "ledger/rows_behind",
      {lease_.destination_id, listed[key_column].text(), listed[place_column].integer(), most},
      [this](const Row& row) {
        take_behind(row);
        return line_goes_on_;
      });
}

void ParkedChoice::take_behind(const Row& listed) {
  ParkedMessage row = standing_in(listed);
  line_goes_on_ = line_goes_on_ && !spending_.exhausted() && row.state == ParkedState::blocked &&
                  !passed_over_.contains(row.seq);
  if (line_goes_on_) take(listed, std::move(row));
}

void ParkedChoice::take(const Row& listed, ParkedMessage row) {
  spending_.add(Cells(listed, size_column).number());
  passed_over_.insert(row.seq);
  if (listed.size() > message_column && !listed[message_column].is_null()) {
    add_message(work_, Cells(listed, message_column + 1), row);
  }
  rows_.push_back(std::move(row));
}

bool ParkedChoice::fetch_messages() {
  std::vector<Seq> seqs;
  std::unordered_map<Seq, ParkedMessage*> lacking;
  for (ParkedMessage& row : rows_) {
    if (row.message) continue;
    seqs.push_back(row.seq);
    lacking[row.seq] = &row;
  }
  if (seqs.empty()) return true;
  spending_.require_room();
  has_seen_lease_ = false;
  Result found = work_.query("ledger/messages", {json_list(seqs), lease_.destination_id});
  for (Row& cells : found.rows) {
    add_message(work_, Cells(cells, 1), *lacking.at(cells[0].integer()));
    cells = {};
  }
  return found.rows.size() == seqs.size();
}

// Whoever else takes away a row that a lane may read ends the lease first. So if the lease still
// holds at the end, the statements have seen the same rows, even without a shared snapshot.
std::optional<std::vector<ParkedMessage>> ParkedChoice::finish() && {
  const bool has_all = fetch_messages();
  if (!has_seen_lease_ && !holds(work_, lease_)) return std::nullopt;
  if (!has_all) throw_vanished();
  return std::move(rows_);
}

}  // namespace postrider::detail
