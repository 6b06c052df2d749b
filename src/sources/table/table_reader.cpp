#include "sources/table/table_reader.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <list>
#include <unordered_set>
#include <utility>

#include "sources/mapping/copying_reader.hpp"
#include "sources/table/table_lookout.hpp"
#include "sources/table/table_walk.hpp"

namespace postrider::tables {
namespace {

using detail::Instant;
using Purpose = PolledTable::Purpose;

/// Enough for reading, sending and marking to overlap.
constexpr std::size_t most_claims = 4;
constexpr auto longest_claim = PolledTable::longest_idle / 3;
/// Then rows are read without locks, so that other tables' stuck rows cannot hold these up.
constexpr std::chrono::seconds longest_wait_for_claim{2};

/// Each poll names them, so there must not be too many.
constexpr std::size_t most_unlocked = 8000;

/// One transaction, and the rows that it has locked. Without one, it only has rows to mark.
struct Claim {
  std::unique_ptr<TableWork> work{};
  Instant ends_at{};
  std::unordered_set<std::string> unsettled{};
  std::vector<std::string> delivered{};
  std::vector<std::string> addresses{};  ///< of those of them that have one
};

/// A shared table's rows stay locked until their batch is delivered. Any other has one reader, who
/// passes over the rows that it has in hand: skipping a row that somebody else has locked would
/// break its key's order. In a backlog, each batch is marked on another thread while the next is
/// read. While a delivered row's mark is owed, nothing is read.
class TableReader final : public CopyingReader {
 public:
  TableReader(TableReading reading, const detail::Acquired& acquired)
      : CopyingReader(acquired, reading.table->is_shared() ? detail::Seq{reading.random} << 8U : 0),
        table_(std::move(reading.table)),
        owed_marks_(reading.owed),
        elsewhere_(reading.elsewhere),
        launch_(reading.marking),
        destination_(acquired.lease.destination_id),
        lookout_(*table_, elsewhere_ == nullptr ? destination_ : "") {
    if (elsewhere_ != nullptr) walk_.emplace(*table_, *elsewhere_, destination_);
    for (std::string& row : owed_marks_.get()) owed_.insert(std::move(row));
  }

 private:
  std::optional<NamedRows> read_named(const detail::Lease& /*lease*/, detail::Budget budget,
                                      Instant now) override {
    now_ = now;
    if (!has_looked_ || claims_.size() + marked_claims_ >= most_claims || is_marking_over())
      await_marking();
    if (!std::exchange(has_looked_, true)) table_->look_again();
    if (!owed_.empty()) without_locks({});
    if (claims_.size() >= most_claims || unlocked_.size() >= most_unlocked)
      return NamedRows{.wants_checkpoint = true};
    if (walk_ && !walk_->find_rows(in_hand_, now)) return NamedRows{.cut_short = walk_->has_more()};

    Claim claim = begin_claim(claims_.empty());
    if (waits_for_connection(claim)) return NamedRows{.wants_checkpoint = !claims_.empty()};
    std::optional<NamedRows> taken =
        take_next(claim.work ? *claim.work : *table_->begin(Purpose::read), budget);
    if (!taken) {
      has_looked_ = has_tried_marking_ = false;
      return read_again();
    }
    NamedRows& batch = *taken;
    marks_later_ = batch.cut_short && has_one_reader();
    if (batch.rows.empty()) return taken;
    if (!has_tried_marking_) {
      try_marking_of(batch.rows, claim.work ? *claim.work : *table_->begin(Purpose::write));
      if (claim.work) return read_again();  // its locks go with the trial
    }

    lookout_.on_read(ids_of({&batch.rows.back().name, 1})[0]);
    // A claim that has failed has lost its locks, perhaps before this reader has heard of it.
    std::erase_if(batch.rows, [&](const NamedRow& row) {
      return !in_hand_.try_emplace(row.name, row.address).second;
    });
    for (const NamedRow& row : batch.rows)
      (claim.work ? claim.unsettled : unlocked_).insert(row.name);
    if (!claim.unsettled.empty()) claims_.push_back(std::move(claim));
    // The batch before it is then marked.
    batch.wants_checkpoint = (batch.cut_short && claims_.size() > 1) ||
                             (marks_later_ && unlocked_.size() > batch.rows.size());
    return taken;
  }

  bool has_other_keys(const detail::Lease& /*lease*/, std::span<const std::string> keys,
                      Instant now) override {
    const auto any_unread = [&](std::vector<std::string> row_ids) {
      const auto ids = ids_of(names_in_hand(in_hand_));
      const std::unordered_set<std::string> in_hand(ids.begin(), ids.end());
      std::erase_if(row_ids, [&](const std::string& row_id) { return in_hand.contains(row_id); });
      if (walk_) row_ids = elsewhere_->unparked(*table_, destination_, std::move(row_ids), now);
      return !row_ids.empty();
    };
    return lookout_.finds_other_key(keys, any_unread, now);
  }

  std::optional<NamedRows> take_next(TableWork& work, detail::Budget budget) {
    if (walk_) return walk_->take(work, budget);
    return work.take_next(destination_, budget,
                          has_one_reader() ? names_in_hand(in_hand_)
                                           : std::vector(unlocked_.begin(), unlocked_.end()));
  }

  /// And that one knows its rows by their ids alone.
  [[nodiscard]] bool has_one_reader() const { return !table_->is_shared() && !walk_; }

  NamedRows read_again() {
    if (walk_) walk_->start_over();
    return {.cut_short = true};
  }

  [[nodiscard]] std::vector<std::string> ids_of(RowIds names) const {
    return walk_ ? ids_in(names) : std::vector(names.begin(), names.end());
  }

  std::vector<std::string> names_of(std::vector<std::string> row_ids, RowIds names,
                                    TableWork& work) const {
    return walk_ ? same_rows_among(work, names, row_ids) : std::move(row_ids);
  }

  /// Its rows have been locked since they were read, or are known by their ids, or recognised.
  void commit_marks(Claim& claim) const {
    const auto work = claim.work ? std::move(claim.work) : table_->begin(Purpose::write);
    work->mark(ids_of(claim.delivered), claim.addresses, {});
    work->commit();
  }

  void add_delivered(Claim& claim, const std::string& row) {
    claim.delivered.push_back(row);
    if (const auto found = in_hand_.find(row); found != in_hand_.end() && !found->second.empty())
      claim.addresses.push_back(found->second);
  }

  // A row that is not in hand came from its parked copy, and must be marked before that is removed.
  void mark(const Results& results) override {
    Claim later;
    for (const std::string& row : results.delivered) {
      if (marks_later_ && unlocked_.erase(row) > 0) {
        add_delivered(later, row);
      } else if (Claim* const claim = take(row)) {
        add_delivered(*claim, row);
      } else {
        owed_.insert(row);
      }
    }
    if (!later.delivered.empty()) claims_.push_back(std::move(later));
    if (!marks_later_ && has_one_reader()) await_marking();
    for (const std::string& row : results.put_aside) {
      take(row);
      in_hand_.erase(row);
    }
    const auto is_plain = [&] {
      return owed_.empty() && results.put_aside.empty() && results.failures.empty();
    };
    if (is_plain()) begin_marking();
    if (!is_plain()) without_locks(results.failures);
  }

  [[nodiscard]] bool has_locked(const std::string& name) const override {
    return !unlocked_.contains(name);
  }

  bool may_be_withdrawn() override { return table_->may_be_withdrawn(); }

  std::set<std::string> no_longer_waiting(RowIds names) override {
    const std::set<std::string> done = table_->no_longer_waiting(ids_of(names));
    const std::vector<std::string> row_ids(done.begin(), done.end());
    if (walk_) elsewhere_->forget(row_ids);
    const auto found = names_of(row_ids, names, *table_->begin(Purpose::read));
    return {found.begin(), found.end()};
  }

  // A checkpoint is repeated until its marks are written, so a failed one sends nothing again.
  bool wind_down() override {
    marks_later_ = false;
    return has_one_reader() && (marking_.valid() || !owed_.empty());
  }

  void close(Closing how) override {
    if (how != Closing::orderly) return;
    end_claims();
    write({});
  }

  bool tend(Instant now) override {
    now_ = now;
    if (walk_) walk_->tend(now);
    if (!claims_.empty() && now >= claims_.front().ends_at) without_locks({});
    return false;
  }

  /// It has no transaction unless the table is shared, and a connection can be spared.
  Claim begin_claim(bool is_first) {
    if (!table_->is_shared()) return {};
    return {table_->begin(is_first ? Purpose::first_claim : Purpose::further_claim),
            now_ + longest_claim};
  }

  bool waits_for_connection(const Claim& claim) {
    if (claim.work || !table_->is_shared()) {
      refused_at_.reset();
      return false;
    }
    if (!refused_at_) refused_at_ = now_;
    return now_ < *refused_at_ + longest_wait_for_claim;
  }

  /// Or else each relay that starts would send them, and find out only then.
  void try_marking_of(std::span<const NamedRow> rows, TableWork& work) {
    std::vector<std::string> names;
    for (const NamedRow& row : rows) names.push_back(row.name);
    if (walk_) require_steady_rows(*table_->begin(Purpose::read), names);
    work.try_marking(ids_of(names));
    has_tried_marking_ = true;
  }

  /// Returns the claim that had the row, if any had.
  Claim* take(const std::string& row) {
    unlocked_.erase(row);
    const auto claim =
        std::ranges::find_if(claims_, [&](Claim& one) { return one.unsettled.erase(row) > 0; });
    return claim == claims_.end() ? nullptr : &*claim;
  }

  /// Ends the settled claims on another thread. Until then no read gives their rows.
  void begin_marking() {
    const auto is_settled = [](const Claim& claim) { return claim.unsettled.empty(); };
    if (is_marking_over() || std::ranges::any_of(claims_, is_settled)) await_marking();
    std::list<Claim> settled;
    for (auto claim = claims_.begin(); claim != claims_.end();) {
      if (const auto one = claim++; is_settled(*one)) settled.splice(settled.end(), claims_, one);
    }
    if (settled.empty()) return;
    marked_claims_ = settled.size();
    for (const Claim& claim : settled)
      being_marked_.insert(being_marked_.end(), claim.delivered.begin(), claim.delivered.end());
    marking_ = std::async(launch_, [this, settled = std::move(settled)]() mutable {
      for (Claim& claim : std::exchange(settled, {})) commit_marks(claim);
    });
  }

  [[nodiscard]] bool is_marking_over() const {
    return marking_.valid() && marking_.wait_for(Duration::zero()) != std::future_status::timeout;
  }

  void await_marking() {
    marked_claims_ = 0;
    if (marking_.valid()) account_for(std::exchange(being_marked_, {}), [&] { marking_.get(); });
  }

  /// If `marking` fails, `write` tries again on a new connection, and throws if the cause remains.
  template <class Marking>
  void account_for(const std::vector<std::string>& delivered, const Marking& marking) try {
    marking();
    for (const std::string& row : delivered) in_hand_.erase(row);
  } catch (const Error&) {
    owed_.insert(delivered.begin(), delivered.end());
  }

  void end_claims() {
    await_marking();
    for (; !claims_.empty(); claims_.pop_front()) {
      Claim& claim = claims_.front();
      account_for(claim.delivered, [&] { commit_marks(claim); });
      unlocked_.merge(claim.unsettled);
    }
  }

  void write(std::span<const Failure> failures) {
    if (owed_.empty() && failures.empty()) return;
    const std::vector<std::string> delivered(owed_.begin(), owed_.end());
    try {
      const auto work = table_->begin(walk_ ? Purpose::checked_write : Purpose::write);
      walk_ ? mark_same_rows(*work, delivered, failures) : work->mark(delivered, {}, failures);
      work->commit();
    } catch (const TransientError&) {
      owed_marks_.set({});  // a standby that takes over may give their ids to other rows
      throw;
    } catch (const Error&) {
      if (table_->is_shared()) owed_marks_.set(delivered);
      throw;
    }
    owed_marks_.set({});
    for (const std::string& row : delivered) in_hand_.erase(row);
    if (walk_) elsewhere_->forget(ids_in(delivered));
    owed_.clear();
  }

  /// Those rows may be locked by a claim, and one who waits while holding locks can deadlock. A row
  /// that another takes in the meantime is sent by both.
  void without_locks(std::span<const Failure> failures) {
    end_claims();
    write(failures);
    // A second `mark` would count the failures again, and the locks only spare duplicates.
    try {
      lock_again();
    } catch (const TransientError&) {
      if (failures.empty()) throw;
    }
  }

  void lock_again() {
    if (unlocked_.empty()) return;
    Claim claim = begin_claim(true);
    if (!claim.work) return;
    const std::vector<std::string> names(unlocked_.begin(), unlocked_.end());
    for (const std::string& row : names_of(claim.work->lock(ids_of(names)), names, *claim.work))
      claim.unsettled.insert(unlocked_.extract(row));
    if (!claim.unsettled.empty()) claims_.push_back(std::move(claim));
  }

  const std::unique_ptr<PolledTable> table_;
  OwedMarks& owed_marks_;
  ParkedElsewhere* const elsewhere_;
  std::optional<TableWalk> walk_;  ///< with `elsewhere_`
  const std::launch launch_;
  const std::string destination_;
  TableLookout lookout_;
  Instant now_;  ///< at the latest call that gave it
  bool has_looked_ = false;
  bool has_tried_marking_ = false;
  bool marks_later_ = false;  ///< even rows that are in no claim
  std::optional<Instant> refused_at_;
  std::list<Claim> claims_;
  RowsInHand in_hand_;
  std::unordered_set<std::string> unlocked_;  ///< unsettled, and in no claim
  std::unordered_set<std::string> owed_;      ///< delivered, and in no claim
  std::vector<std::string> being_marked_;
  std::size_t marked_claims_ = 0;
  std::future<void> marking_;  ///< last, since it uses the others until it is over
};

}  // namespace

std::unique_ptr<detail::SourceReader> open_table_reader(TableReading reading,
                                                        const detail::Acquired& acquired) {
  return std::make_unique<TableReader>(std::move(reading), acquired);
}

}  // namespace postrider::tables
