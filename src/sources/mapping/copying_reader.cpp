#include "sources/mapping/copying_reader.hpp"

#include <algorithm>
#include <utility>

namespace postrider::tables {
namespace {

using detail::Seq;

/// Rows that have been in memory so long are looked up again, at most so often.
constexpr Duration look_interval{500};

}  // namespace

CopyingReader::CopyingReader(const detail::Acquired& acquired, Seq apart)
    : position_(acquired.position), last_seq_(detail::last_seq_of_copies(acquired) + apart) {}

std::optional<detail::SourceRows> CopyingReader::read(const detail::Lease& lease,
                                                      detail::Budget budget, detail::Instant now) {
  std::optional<NamedRows> named = read_named(lease, budget, now);
  if (!named) return std::nullopt;
  detail::SourceRows read{.cut_short = named->cut_short,
                          .wants_checkpoint = named->wants_checkpoint};
  read.rows.reserve(named->rows.size());
  for (NamedRow& row : named->rows) {
    if (row.copy.seq == 0) row.copy.seq = ++last_seq_;
    const Seq seq = row.copy.seq;
    const bool is_ready = row.kind == detail::SourceRow::Kind::ready;
    read.rows.push_back({seq, row.kind, is_ready ? row.copy.message : nullptr, row.age, row.flaw});
    if (row.kind == detail::SourceRow::Kind::held)
      read.rows.back().held_key = row.copy.message->key;
    // The lane counts no bytes for a row that it parks unseen, so that must not wait long.
    read.wants_checkpoint = read.wants_checkpoint || !is_ready;
    const std::size_t bytes = row.copy.message->payload.size();
    if (unsettled_.try_emplace(seq, FreshRow{std::move(row), {now}}).second) kept_bytes_ += bytes;
  }
  return read;
}

// Its message need not stay in memory until the checkpoint.
void CopyingReader::on_done(Seq seq) {
  if (const auto row = unsettled_.find(seq); row != unsettled_.end()) finish(row);
}

CopyingReader::FreshRow CopyingReader::take_out(FreshRows::iterator row) {
  kept_bytes_ -= row->second.copy.message->payload.size();
  return std::move(unsettled_.extract(row).mapped());
}

void CopyingReader::finish(FreshRows::iterator row) {
  FreshRow done = take_out(row);
  (done.seen.was_withdrawn ? finished_.put_aside : finished_.delivered)
      .push_back(std::move(done.name));
}

void CopyingReader::recall(const detail::ParkedRequest& request, const detail::ParkedRows& read) {
  std::map<Seq, ParkedRow> in_memory;
  for (const Seq seq : request.in_memory) in_memory.insert(parked_.extract(seq));
  parked_ = std::move(in_memory);
  for (const detail::ParkedMessage& row : read.rows)
    parked_[row.seq] = {name_of(row.row_id, row.digest), row.attempts};
  if (!read.rows.empty()) look_at_ = {};
}

std::vector<Seq> CopyingReader::withdrawn(bool must_look, detail::Instant now) {
  if (!must_look && now < look_at_) return {};
  look_at_ = now + look_interval;
  if (!may_be_withdrawn()) return {};

  std::vector<std::string> row_ids;
  std::vector<std::pair<Seq, Sighting*>> rows;
  const auto consider = [&](Seq seq, const std::string& row_id, Sighting& seen) {
    if (!must_look && now < seen.at + look_interval) return;
    row_ids.push_back(row_id);
    rows.emplace_back(seq, &seen);
  };
  for (auto& [seq, row] : unsettled_) {
    if (!has_locked(row.name)) consider(seq, row.name, row.seen);
  }
  for (auto& [seq, row] : parked_) consider(seq, row.name, row.seen);
  if (rows.empty()) return {};

  const std::set<std::string> found = no_longer_waiting(row_ids);
  std::vector<Seq> seqs;
  for (std::size_t at = 0; at < rows.size(); ++at) {
    const auto& [seq, seen] = rows[at];
    seen->at = now;
    if (!found.contains(row_ids[at])) continue;
    seen->was_withdrawn = true;
    seqs.push_back(seq);
  }
  return seqs;
}

void CopyingReader::prepare(detail::Checkpoint& checkpoint) {
  if (!marks_) marks_ = marks_for(checkpoint);
  if (!marks_->before.delivered.empty()) mark(marks_->before);
  checkpoint.position = position_;
}

void CopyingReader::settle(const detail::Checkpoint& /*checkpoint*/) {
  if (marks_) mark(marks_->after);
  marks_.reset();
}

CopyingReader::Marks CopyingReader::marks_for(detail::Checkpoint& checkpoint) {
  Marks marks;
  for (const detail::Parking& parking : checkpoint.parked)
    park(parking, checkpoint.copies, finished_);
  for (const Seq seq : checkpoint.unparked) {
    const auto row = parked_.extract(seq);  // none if it was delivered before it could be stored
    if (row && !row.mapped().seen.was_withdrawn)
      marks.before.delivered.push_back(row.mapped().name);
  }
  for (auto next = unsettled_.begin(); next != unsettled_.end();) {
    const auto row = next++;
    if (!std::ranges::binary_search(checkpoint.unsettled, row->first)) finish(row);
  }
  marks.after = std::exchange(finished_, {});
  return marks;
}

void CopyingReader::park(const detail::Parking& parking, std::vector<detail::Copy>& copies,
                         Results& results) {
  if (const auto found = unsettled_.find(parking.seq); found != unsettled_.end()) {
    FreshRow fresh = take_out(found);
    const detail::Copy& copy = copies.emplace_back(std::move(fresh.copy));
    parked_[parking.seq] = {name_of(copy.row_id, copy.digest)};
    results.put_aside.push_back(std::move(fresh.name));
  }
  ParkedRow& row = parked_.at(parking.seq);
  const int new_attempts = parking.attempts - std::exchange(row.attempts, parking.attempts);
  if (new_attempts > 0) {
    const bool is_dead = parking.state == detail::ParkedState::dead;
    results.failures.push_back({row.name, new_attempts, parking.error,
                                is_dead ? std::nullopt : std::optional(parking.due_in)});
  }
}

}  // namespace postrider::tables
