#include <array>
#include <string>

#include "core/fate.hpp"
#include "sqlite_sql.hpp"
#include "stores/sqlite/admin.hpp"
#include "stores/sqlite/destinations.hpp"
#include "stores/sqlite/messages.hpp"

namespace postrider::sqlite {
namespace {

class SqlitePruning final : public detail::Pruning {
 public:
  explicit SqlitePruning(File& file) : file_(file) {}

  void set_rules(const detail::RetentionRules& rules, const detail::Act& act) override {
    const Borrowed db = file_.begin_write();
    db->change(
        "UPDATE postrider_retention SET messages_ms = $1, inbox_ms = $2, audit_ms = $3, archived = "
        "$4",
        {rules.messages.count(), rules.inbox ? Value(rules.inbox->count()) : Value(),
         rules.audit.count(), rules.archived});
    conclude(*db, "retention", act, 1);
  }

  std::optional<detail::Seq> stray_row() override {
    const Borrowed db = file_.begin_read();
    Statement row = db->query(sql::stray_row);
    return row.next() ? std::optional(row.integer(0)) : std::nullopt;
  }

  bool prune_log(const detail::Prefix& prefix) override {
    const Borrowed db = file_.begin_write();
    checked_last_seq(*db, prefix.through);
    if (!db->finds_row(sql::may_prune, {prefix.after, prefix.through, prefix.count})) return false;
    db->change("DELETE FROM postrider_messages WHERE seq > $1 AND seq <= $2",
               {prefix.after, prefix.through});
    db->change("UPDATE postrider_retention SET pruned_through = $1", {prefix.through});
    db->commit();
    return true;
  }

  std::int64_t prune(detail::Expiring what, Time before, int limit, bool dry_run) override {
    // A lane has one position here, and no older checkpoints.
    const std::array<const char*, 5> tables{sql::expired_applied, sql::expired_inbox,
                                            sql::expired_audit, nullptr, sql::expired_withdrawn};
    const char* const expired = detail::entry_for(tables, what);
    if (expired == nullptr) return 0;
    const Row parameters{time_value(before), limit};
    // Looking first spares the application's writers a wait when there is nothing to do.
    const Value count =
        file_.begin_read()->collect(std::string("SELECT count(*) ") + expired, parameters).scalar();
    if (dry_run || count.integer() == 0) return count.integer();
    const Borrowed db = file_.begin_write();
    const std::int64_t deleted = db->change(std::string("DELETE ") + expired, parameters);
    db->commit();
    return deleted;
  }

 private:
  File& file_;
};

}  // namespace

std::unique_ptr<detail::Pruning> make_pruning(File& file) {
  return std::make_unique<SqlitePruning>(file);
}

}  // namespace postrider::sqlite
