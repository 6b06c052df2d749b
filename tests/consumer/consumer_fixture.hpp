#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <utility>

#include <postrider/consumer.hpp>

#include "support/databases/test_database.hpp"

namespace postrider::test {

struct Deposit {
  static constexpr EventType event_type{"Deposit", 2};
  std::int64_t cents = 0;
};

}  // namespace postrider::test

template <>
struct postrider::Serializer<postrider::test::Deposit> {
  static constexpr std::string_view content_type = "text/plain";
  static constexpr bool binary = false;
  static std::string serialize(const test::Deposit& event) { return std::to_string(event.cents); }
  static test::Deposit deserialize(std::string_view payload) {
    return {std::stoll(std::string(payload))};
  }
};

namespace postrider::test {

class ConsumerTest : public testing::TestWithParam<Engine> {
 protected:
  ConsumerTest() { db.execute("CREATE TABLE ledger (cents bigint NOT NULL)"); }

  static ConsumerOptions quick(std::string name = "billing", int max_attempts = 3) {
    return {.name = std::move(name), .max_attempts = max_attempts, .min_backoff = Duration(1)};
  }

  static Message deposit(std::string payload = "125") {
    return {
        .id = new_uuid(), .type = "Deposit", .schema_version = 2, .payload = std::move(payload)};
  }

  static void book(Transaction& tx, const Deposit& event) {
    tx.execute("INSERT INTO ledger VALUES ($1)", event.cents);
  }

  [[nodiscard]] std::int64_t rows(const std::string& table) const {
    const std::string name = table == "ledger" ? table : db.table(table);
    return db.execute("SELECT count(*) FROM " + name).scalar().integer();
  }

  /// A column of the only dead letter.
  [[nodiscard]] Value dead(const std::string& column) const {
    return db.execute("SELECT " + column + " FROM " + db.table("inbox_dead")).scalar();
  }

  TestDatabase db{GetParam()};
};

}  // namespace postrider::test
