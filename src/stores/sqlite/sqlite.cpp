#include <postrider/sqlite.hpp>

#include "core/store.hpp"
#include "core/tracing.hpp"
#include "stores/sqlite/admin.hpp"
#include "stores/sqlite/file.hpp"
#include "stores/sqlite/messages.hpp"
#include "stores/sqlite/relay_store.hpp"
#include "stores/sqlite/schema.hpp"
#include "stores/sqlite/session.hpp"

namespace postrider::sqlite {
namespace {

class Store final : public detail::Store {
 public:
  Store(const std::string& path, const DatabaseOptions& options) : file_(path, options) {}

  std::unique_ptr<detail::Session> begin(Isolation /*isolation*/) override {
    return begin_session(file_);
  }
  detail::Schema& schema() override { return schema_; }
  detail::RelayStore& relay() override { return relay_; }
  const detail::Reports& reports() override { return reports_; }
  detail::Operations& operations() override { return *operations_; }
  detail::Pruning& pruning() override { return *pruning_; }

 private:
  File file_;
  Schema schema_{file_};
  RelayStore relay_{file_};
  detail::Reports reports_ = make_reports(file_);
  std::unique_ptr<detail::Operations> operations_ = make_operations(file_);
  std::unique_ptr<detail::Pruning> pruning_ = make_pruning(file_);
};

void require_transaction(const Executor& db) {
  if (db.handle() == nullptr || !db.in_transaction()) {
    throw UsageError("no transaction is open on this connection; run BEGIN IMMEDIATE first");
  }
}

}  // namespace

Database open(const std::string& path, const DatabaseOptions& options) {
  return Database(std::make_shared<Store>(path, options));
}

std::string enqueue(sqlite3* connection, Draft draft) {
  Executor db(connection);
  require_transaction(db);
  return detail::enqueue_with(std::move(draft),
                              [&db](const Draft& prepared) { insert_draft(db, prepared); });
}

bool inbox_claim(sqlite3* connection, std::string_view consumer, std::string_view message_id) {
  Executor db(connection);
  require_transaction(db);
  return insert_claim(db, consumer, message_id);
}

}  // namespace postrider::sqlite
