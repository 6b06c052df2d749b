#include "stores/sqlite/session.hpp"

#include <sqlite3.h>

#include <exception>
#include <utility>

#include "stores/sqlite/messages.hpp"

namespace postrider::sqlite {
namespace {

Result collect(Executor& db, std::string_view sql, std::span<const Value> parameters) {
  const std::int64_t total_before = sqlite3_total_changes64(db.handle());
  Statement statement = db.open(sql, parameters);
  Result result;
  while (statement.next()) {
    Row& row = result.rows.emplace_back();
    for (int column = 0; column < statement.columns(); ++column) {
      row.push_back(statement.value(column));
    }
  }
  // Only now, since running a cached statement may prepare it again for a changed table.
  for (int column = 0; column < statement.columns(); ++column) {
    result.columns.push_back(statement.name(column));
  }
  // A statement that changes nothing leaves the count of an earlier one in place.
  if (sqlite3_total_changes64(db.handle()) != total_before) {
    result.rows_changed = sqlite3_changes64(db.handle());
  }
  return result;
}

class Session final : public detail::Session {
 public:
  explicit Session(Borrowed connection) : connection_(std::move(connection)) {}

  Result execute(std::string_view sql, std::span<const Value> parameters) override {
    return guarded<Result>([&] { return collect(*connection_, sql, parameters); });
  }

  void enqueue(const Draft& draft) override {
    guarded<void>([&] { insert_draft(*connection_, draft); });
  }

  bool inbox_claim(std::string_view consumer, std::string_view message_id) override {
    return guarded<bool>([&] { return insert_claim(*connection_, consumer, message_id); });
  }

  void park_dead(std::string_view consumer, const Message& message, int attempts,
                 std::string_view error) override {
    guarded<void>([&] { insert_dead_letter(*connection_, consumer, message, attempts, error); });
  }

  void commit() override {
    guarded<void>([&] { connection_->commit(); });
  }

 private:
  // SQLite would go on after most failures, and after some it has silently left the transaction.
  template <class Returned>
  Returned guarded(const std::function<Returned()>& step) {
    if (failure_) throw_earlier_failure();
    if (!connection_->in_transaction()) throw UsageError("the transaction has ended");
    try {
      return step();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  }

  [[noreturn]] void throw_earlier_failure() const {
    const std::string prefix = "the transaction cannot go on, because a statement failed: ";
    try {
      std::rethrow_exception(failure_);
    } catch (const TransientError& error) {
      throw TransientError(prefix + error.what(), error.code());
    } catch (const DatabaseError& error) {
      throw DatabaseError(prefix + error.what(), error.code());
    }
  }

  Borrowed connection_;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<detail::Session> begin_session(File& file) {
  return std::make_unique<Session>(file.begin_unit());
}

}  // namespace postrider::sqlite
