#include "stores/store_test.hpp"

#include <array>
#include <future>
#include <latch>

namespace postrider::test {

void race(int count, const std::function<void(int)>& work) {
  std::latch start(count);
  std::vector<std::future<void>> runners;
  runners.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) {
    runners.push_back(std::async(std::launch::async, [&, index] {
      start.arrive_and_wait();
      work(index);
    }));
  }
  for (std::future<void>& runner : runners) runner.get();
}

std::int64_t StoreTest::count(std::string_view table) const {
  return sandbox.execute("SELECT count(*) FROM " + sandbox.table(table)).scalar().integer();
}

Time StoreTest::database_time() const {
  const char* const now = on_sqlite()  ? "SELECT strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
                          : on_mysql() ? "SELECT concat(UTC_TIMESTAMP(6), 'Z')"
                                       : "SELECT to_json(clock_timestamp()) #>> '{}'";
  return parse_time(sandbox.execute(now).scalar().text()).value();
}

std::string StoreTest::enqueue(Draft draft) const {
  return db.transact([&](Transaction& tx) { return tx.enqueue(draft); });
}

void StoreTest::enqueue_keys(const std::vector<Key>& keys) const {
  db.transact([&](Transaction& tx) {
    for (const Key& key : keys) tx.enqueue(Draft::text("Event", "0123456789", {.key = key}));
  });
}

void StoreTest::insert(const std::string& columns_and_values) const {
  sandbox.execute("INSERT INTO " + sandbox.table("messages") + ' ' + columns_and_values);
}

std::vector<Message> StoreTest::messages() {
  std::vector<Message> all;
  for (const detail::SourceRow& row : read_log(lease({"reader", "stdout"})).rows) {
    if (row.message) all.push_back(*row.message);
  }
  return all;
}

void StoreTest::record(const DestinationRecord& destination, Start start) {
  ledger->record(std::array{detail::WantedDestination{destination, start}},
                 detail::RecordMode::new_and_changed);
}

void StoreTest::pause(const std::string& destination) const {
  ASSERT_EQ(operations.set_paused(destination, true, by_ada), 1);
}

Claim StoreTest::claim(const DestinationRecord& destination, int lane) {
  return {destination, lane, new_uuid(), 1h};
}

Lease StoreTest::lease(const DestinationRecord& destination, int lane, OnDead on_dead) {
  static const std::string relay_id = new_uuid();
  record(destination);
  return ledger->acquire({destination, lane, relay_id, 1h, on_dead}).value().lease;
}

detail::LogRows StoreTest::read_log(const Lease& lease, const Position& unread,
                                    detail::Budget budget) {
  return log.read(lease, {unread, budget}).value();
}

std::string StoreTest::kinds(const Lease& lease) {
  std::string letters;
  for (const detail::SourceRow& row : read_log(lease).rows) {
    letters += ".dhr"[static_cast<std::size_t>(row.kind)];
    EXPECT_EQ(row.message != nullptr, row.kind == detail::SourceRow::Kind::ready);
  }
  return letters;
}

detail::ParkedRows StoreTest::read_parked(const Lease& lease,
                                          const detail::ParkedRequest& request) {
  return ledger->read_parked(lease, request).value();
}

void StoreTest::checkpoint(const Lease& lease, const Checkpoint& checkpoint) {
  detail::store_of(db).engine().number_all_messages();  // as the read before it would have
  ASSERT_TRUE(ledger->checkpoint(lease, checkpoint));
}

std::vector<std::string> StoreTest::states(const std::string& destination) const {
  const Result result = sandbox.execute(
      "SELECT state FROM " + sandbox.table("deliveries") + " WHERE destination = $1 ORDER BY seq",
      destination);
  std::vector<std::string> all;
  all.reserve(result.rows.size());
  for (const Row& row : result.rows) all.push_back(row[0].text());
  return all;
}

}  // namespace postrider::test
