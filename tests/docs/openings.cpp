// Runs the example that opens each C++ guide, and prints what it did. test_cpp_guides.py cuts the
// .inc files out of the pages.
#include <iostream>

#include <postrider/saga.hpp>
#include <postrider/testing.hpp>

#include "scene.hpp"

using postrider::testing::Outbox;

void place_order(const postrider::Database& shop, const std::string& key) {
  shop.transact(
      [&](postrider::Transaction& tx) { tx.enqueue(OrderPlaced{key, "125.00"}, {.key = key}); });
}

void add_billing_handlers(postrider::Consumer& handlers) {
  handlers.on<OrderPlaced>([](postrider::Transaction& tx, const OrderPlaced& placed) {
    tx.enqueue(ReminderSent{placed.id}, {.delay = std::chrono::days(14)});
  });
}

namespace {

void print(std::string_view guide, const postrider::Database& from, const std::string& query) {
  std::cout << guide << ':';
  const auto result = from.transact([&](postrider::Transaction& tx) { return tx.execute(query); });
  for (const postrider::Row& row : result.rows) std::cout << ' ' << row[0].text();
  std::cout << '\n';
}

void print_enqueued(std::string_view guide, const postrider::Database& from) {
  print(guide, from, "SELECT type FROM postrider_messages ORDER BY seq");
}

void create_table(const postrider::Database& in, const std::string& table) {
  in.transact([&](postrider::Transaction& tx) { tx.execute("CREATE TABLE " + table); });
}

/// Brings the messages twice, and then stops the consumer.
struct Repeater : postrider::Receiver {
  std::vector<postrider::Message> messages;
  std::stop_source done;

  void run(const postrider::Subscription& subscription, std::stop_token) override {
    subscription.handle(messages);
    subscription.handle(messages);
    done.request_stop();
  }
};

namespace library {
#include "library_types.inc"

void run() {
#include "library_statements.inc"
  print_enqueued("library", db);
}
}  // namespace library

void consuming() {
  Outbox shop;
  place_order(shop.database(), "order-7");
  const auto receiver = std::make_unique<Repeater>();
  receiver->messages = shop.enqueued();
  const std::stop_token stop_token = receiver->done.get_token();

  const Outbox own;
  const postrider::Database& db = own.database();
  create_table(db, "invoices (id text, total text)");
#include "consuming_statements.inc"
  print_enqueued("consuming", db);
}

#include "sagas_types.inc"

void sagas() {
  Outbox outbox;
  postrider::Consumer consumer(outbox.database(), {.name = "payments"});
#include "sagas_statements.inc"
  outbox.subscribe(consumer);
  place_order(outbox.database(), "order-7");
  outbox.drain();
  outbox.advance(std::chrono::hours(1));
  outbox.enqueue(Charged{}, {.key = "order-7"});
  outbox.drain();
  print_enqueued("sagas", outbox.database());
}

void versioning() {
  Outbox outbox;
  create_table(outbox.database(), "prices (cents integer, currency text)");
  postrider::Consumer consumer(outbox.database(), {.name = "prices"});
#include "versioning_statements.inc"
  outbox.subscribe(consumer);
  outbox.enqueue(PriceV1{7});
  outbox.drain();
  print("versioning", outbox.database(), "SELECT cents || ' ' || currency FROM prices");
}

void testing() {
#include "testing_statements.inc"
  print_enqueued("testing", outbox.database());
}

}  // namespace

int main() {
  library::run();
  consuming();
  sagas();
  versioning();
  testing();
}
