#include <postrider/mysql.hpp>

#include "databases/mysql/parts.hpp"
#include "databases/ordered_log.hpp"

namespace postrider::mysql {
namespace {

class MysqlStore final : public detail::Store {
 public:
  MysqlStore(const std::string& url, const DatabaseOptions& options) : engine_(url, options) {}

  std::unique_ptr<detail::Session> begin(Isolation isolation) override {
    return begin_session(engine_.borrow_for_unit(), isolation);
  }
  detail::Engine& engine() override { return engine_; }
  detail::Log& log() override { return log_; }
  detail::Schema& schema() override { return *schema_; }
  detail::Tables& tables() override { return *tables_; }
  std::string why_read_only() override {
    return engine_.borrow_for_table()->is_read_only() ? read_only_reason : "";
  }

 private:
  Server engine_;
  detail::OrderedLog log_{engine_};
  std::unique_ptr<detail::Schema> schema_ = make_schema(engine_);
  std::unique_ptr<detail::Tables> tables_ = make_tables(engine_);
};

}  // namespace

Database connect(const std::string& url, const DatabaseOptions& options) {
  return detail::Access::database_on(std::make_shared<MysqlStore>(url, options));
}

}  // namespace postrider::mysql
