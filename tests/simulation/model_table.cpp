#include <algorithm>
#include <utility>

#include "simulation/model_source.hpp"
#include "sources/table/parked_elsewhere.hpp"
#include "sources/table/table_reader.hpp"

namespace postrider::simulation {
namespace {

using tables::NamedRows;
using tables::RowIds;
using Purpose = tables::PolledTable::Purpose;

/// An application's table that is polled. Without keys it is shared, and claims lock its rows.
class ModelTable final : public ModelSource {
 public:
  explicit ModelTable(Ground ground)
      : ModelSource(ground),
        is_shared_(!scenario.has_keys),
        refuses_one_claim_in_(time.between(0, 8)) {}

  std::unique_ptr<detail::SourceAdapter> connect(Link& link,
                                                 std::shared_ptr<detail::Ledger> linked) override;

  // Only a mark lets go of a row, and the outbox checks each.
  void check_nothing_is_lost() const override {}
  [[nodiscard]] std::string unfinished() const override { return unmarked(); }

  void meddle() override {
    if (outbox.rows().empty() || !scenario.has_cancels) return;
    if (scenario.has_ledger_elsewhere && time.one_in(2))
      return restore_to_before(time.any_of(outbox.rows()).first);
    for (const auto& [seq, row] : outbox.rows()) {
      if (!time.one_in(3) || locker_of(seq) != nullptr || !outbox.cancel(seq)) continue;
      time.after(time.up_to(2s), [this, cancelled = seq, crashes = crashes_] {
        if (crashes == crashes_ && !time.one_in(3)) outbox.undo_cancel(cancelled);
      });
    }
  }

  void crash() override {
    ++crashes_;
    locks_.clear();
  }

 private:
  class Work;
  class Scan;
  class Keys;
  class Access;

  /// A lane may get no error of it.
  void restore_to_before(Seq seq) {
    crash();
    if (time.one_in(2)) ++noticed_restores_;
    outbox.restore_to_before(seq);
  }

  static std::string digest_of(const Message& message) {
    return message.id + std::string(64 - message.id.size(), '.');
  }

  /// The server ends a transaction that is left idle.
  void require_open(int crashes_before, Instant used_at) const {
    if (crashes_before != crashes_ || time.now() > used_at + tables::PolledTable::longest_idle)
      lose_connection();
  }

  [[nodiscard]] const Work* locker_of(Seq seq) const {
    const auto lock = locks_.find(seq);
    return lock == locks_.end() ? nullptr : lock->second;
  }

  const bool is_shared_;
  const int refuses_one_claim_in_;
  int crashes_ = 0;
  int noticed_restores_ = 0;
  std::map<Seq, const Work*> locks_;
};

class ModelTable::Work final : public tables::TableWork {
 public:
  Work(ModelTable& model, Link& link, Purpose purpose)
      : model_(model),
        link_(link),
        is_claim_(purpose == Purpose::first_claim || purpose == Purpose::further_claim) {}
  ~Work() override { unlock(); }

  std::optional<NamedRows> take_next(const std::string& /*destination_id*/, detail::Budget budget,
                                     RowIds except) override {
    const ModelParked& parked = model_.ledger.parked();
    return run([&] {
      NamedRows taken = take_those(budget, [&](const std::string& row_id) {
        return std::ranges::count(except, row_id) == 0 && !parked.has_row_id(row_id);
      });
      for (tables::NamedRow& row : taken.rows) {
        if (parked.holds(row.copy.message->key)) row.kind = detail::SourceRow::Kind::held;
      }
      return taken;
    });
  }

  std::optional<NamedRows> take(RowIds row_ids, detail::Budget budget) override {
    return run([&] {
      NamedRows taken = take_those(
          {row_ids.size() + 1, budget.bytes},
          [&](const std::string& row_id) { return std::ranges::count(row_ids, row_id) > 0; });
      for (tables::NamedRow& row : taken.rows) row.copy.digest = digest_of(*row.copy.message);
      return taken;
    });
  }

  std::map<std::string, std::string> digests(RowIds row_ids) override {
    if (row_ids.empty()) return {};
    return run([&] {
      std::map<std::string, std::string> found;
      for (const std::string& row_id : row_ids) {
        if (const auto* row = model_.outbox.find(row_id)) found[row_id] = digest_of(*row->message);
      }
      return found;
    });
  }

  std::vector<std::string> lock(RowIds row_ids) override {
    return run([&] {
      std::vector<std::string> locked;
      for (const std::string& row_id : row_ids) {
        if (model_.outbox.find(row_id) != nullptr && try_to_take(std::stoll(row_id)))
          locked.push_back(row_id);
      }
      if (!locked.empty()) model_.witness.reached("locked again");
      return locked;
    });
  }

  // It does not wait for another's lock, but goes on as it would afterwards.
  void mark(RowIds delivered, RowIds /*addresses*/,
            std::span<const tables::Failure> failures) override {
    run([&] {
      for (const std::string& row_id : delivered) check_for_deadlock(row_id);
      for (const tables::Failure& failure : failures) check_for_deadlock(failure.row_id);
      marks_.insert(marks_.end(), delivered.begin(), delivered.end());
    });
  }

  void try_marking(RowIds /*row_ids*/) override {
    run([] {});
  }

  void commit() override {
    require_open();
    const EndsWork ends{this};
    link_.pass([&model = model_, crashes = crashes_, marks = marks_] {
      if (crashes != model.crashes_) lose_connection();
      model.outbox.mark(marks);
    });
  }

 private:
  struct End {
    void operator()(Work* work) const {
      work->unlock();
      work->has_ended_ = true;
    }
  };
  using EndsWork = std::unique_ptr<Work, End>;

  /// A statement that fails ends its transaction, so it never lands late.
  template <class Statement>
  std::invoke_result_t<Statement> run(const Statement& statement) try {
    link_.pass([] {});
    require_open();
    used_at_ = model_.time.now();
    if constexpr (std::is_void_v<std::invoke_result_t<Statement>>) {
      statement();
    } else {
      auto result = statement();
      link_.pass([] {});
      return result;
    }
  } catch (const Error&) {
    End()(this);
    throw;
  }

  void require_open() const {
    if (has_ended_) lose_connection();
    model_.require_open(crashes_, used_at_);
  }

  void unlock() {
    std::erase_if(model_.locks_, [this](const auto& lock) { return lock.second == this; });
  }

  bool try_to_take(Seq seq) {
    if (!model_.outbox.rows().at(seq).waits) return false;
    if (!is_claim_) return true;
    const Work* const locker = model_.locks_.try_emplace(seq, this).first->second;
    if (&locker->link_ != &link_) model_.witness.reached("passed another relay's lock");
    return locker == this;
  }

  NamedRows take_those(detail::Budget budget,
                       const std::function<bool(const std::string&)>& is_wanted) {
    NamedRows taken;
    std::size_t bytes = 0;
    for (const auto& [seq, row] : model_.outbox.rows()) {
      if (!row.waits || !is_wanted(std::to_string(seq)) || !try_to_take(seq)) continue;
      taken.rows.push_back(model_.hand_out(link_, seq));
      if (model_.is_shared_ && !is_claim_) model_.witness.reached("shared row read without a lock");
      bytes += row.message->payload.size();
      taken.cut_short = taken.rows.size() >= budget.rows || bytes >= budget.bytes;
      if (taken.cut_short) break;
    }
    return taken;
  }

  void check_for_deadlock(const std::string& row_id) const {
    const Work* const locker = model_.locker_of(std::stoll(row_id));
    if (locker == nullptr || locker == this) return;
    const auto is_ours = [this](const auto& lock) { return &lock.second->link_ == &link_; };
    model_.witness.require(std::ranges::none_of(model_.locks_, is_ours),
                           "a reader waits for a lock while it holds one", row_id);
  }

  ModelTable& model_;
  Link& link_;
  const bool is_claim_;
  const int crashes_ = model_.crashes_;
  Instant used_at_ = model_.time.now();
  bool has_ended_ = false;
  std::vector<std::string> marks_;
};

class ModelTable::Scan final : public tables::IdScan {
 public:
  Scan(ModelTable& model, Link& link, std::size_t most_rows)
      : model_(model), link_(link), row_ids_(model.outbox.waiting()) {
    row_ids_.resize(std::min(row_ids_.size(), most_rows));
  }

  std::vector<std::string> next(std::size_t most) override {
    link_.pass([] {});
    model_.require_open(crashes_, std::exchange(used_at_, model_.time.now()));
    const auto end =
        row_ids_.begin() + static_cast<std::ptrdiff_t>(std::min(most, row_ids_.size()));
    std::vector some(row_ids_.begin(), end);
    row_ids_.erase(row_ids_.begin(), end);
    return some;
  }

 private:
  ModelTable& model_;
  Link& link_;
  const int crashes_ = model_.crashes_;
  Instant used_at_ = model_.time.now();
  std::vector<std::string> row_ids_;
};

class ModelTable::Keys final : public tables::KeyScan {
 public:
  Keys(ModelTable& model, Link& link, bool only_unparked, Seq after)
      : model_(model), link_(link), only_unparked_(only_unparked), after_(after) {}

  std::vector<tables::RowKey> next(std::size_t most) override {
    link_.pass([] {});
    std::vector<tables::RowKey> some;
    for (const auto& [seq, row] : model_.outbox.rows()) {
      const std::string row_id = std::to_string(seq);
      if (seq <= after_ || !row.waits || some.size() >= most) continue;
      if (only_unparked_ && model_.ledger.parked().has_row_id(row_id)) continue;
      some.push_back({row_id, row.message->key});
      after_ = seq;
    }
    return some;
  }

 private:
  ModelTable& model_;
  Link& link_;
  bool only_unparked_;
  Seq after_;
};

class ModelTable::Access final : public tables::PolledTable {
 public:
  Access(ModelTable& model, Link& link) : model_(model), link_(link) {}

  [[nodiscard]] bool is_shared() const override { return model_.is_shared_; }
  [[nodiscard]] bool may_be_withdrawn() const override { return model_.scenario.has_cancels; }
  void look_again() override {
    link_.pass([] {});
  }

  std::unique_ptr<tables::TableWork> begin(Purpose purpose) override {
    if (purpose == Purpose::read &&
        std::exchange(restores_, model_.noticed_restores_) != model_.noticed_restores_) {
      lose_connection();
    }
    const bool is_claim = purpose == Purpose::first_claim || purpose == Purpose::further_claim;
    if (is_claim && model_.time.one_in(model_.refuses_one_claim_in_)) return nullptr;
    return std::make_unique<Work>(model_, link_, purpose);
  }

  std::set<std::string> no_longer_waiting(RowIds row_ids) override {
    return link_.pass(
        [&outbox = model_.outbox, rows = std::vector(row_ids.begin(), row_ids.end())] {
          return outbox.no_longer_waiting(rows);
        });
  }

  std::unique_ptr<tables::IdScan> scan(std::size_t most_rows) override {
    return std::make_unique<Scan>(model_, link_, most_rows);
  }

  std::unique_ptr<tables::KeyScan> scan_keys(const std::string& /*destination_id*/,
                                             const std::optional<std::string>& after) override {
    return std::make_unique<Keys>(model_, link_, !model_.scenario.has_ledger_elsewhere,
                                  after ? std::stoll(*after) : 0);
  }

  std::string last_waiting() override {
    const auto row_ids = link_.pass([&outbox = model_.outbox] { return outbox.waiting(); });
    return row_ids.empty() ? "" : row_ids.back();
  }

 private:
  ModelTable& model_;
  Link& link_;
  int restores_ = model_.noticed_restores_;
};

std::unique_ptr<detail::SourceAdapter> ModelTable::connect(Link& link,
                                                           std::shared_ptr<detail::Ledger> linked) {
  const auto owed = std::make_shared<tables::OwedMarks>();
  const auto elsewhere =
      scenario.has_ledger_elsewhere ? std::make_shared<tables::ParkedElsewhere>(*linked) : nullptr;
  return adapter(
      [this, &link, owed, elsewhere](const detail::Acquired& acquired) {
        return tables::open_table_reader(
            {.table = std::make_unique<Access>(*this, link),
             .owed = *owed,
             .elsewhere = elsewhere.get(),
             .random = static_cast<std::uint32_t>(time.between(0, 1 << 30)),
             .marking = std::launch::deferred},
            acquired);
      },
      is_shared_);
}

}  // namespace

std::unique_ptr<ModelSource> model_table(Ground ground) {
  return std::make_unique<ModelTable>(ground);
}

}  // namespace postrider::simulation
