#include <fmt/core.h>

#include <postrider/connect.hpp>
#include <postrider/consumer.hpp>
#include <postrider/otlp.hpp>

#include "order.hpp"
#include "program.hpp"

namespace {

constexpr std::string_view usage = R"(usage: orders-consumer --db URL --from URL

  --db URL    postgresql://… or sqlite:PATH
  --from URL  amqp://…, or http://HOST:PORT/PATH to listen for webhooks
)";

// No unique constraint: it is the inbox alone that keeps an order to one notification.
void create_tables(postrider::Transaction& tx) {
  tx.execute(R"(CREATE TABLE IF NOT EXISTS notifications (
                  order_id text NOT NULL, customer_id text NOT NULL, body text NOT NULL,
                  message_id text NOT NULL, traceparent text NOT NULL, tracestate text NOT NULL))");
}

// What this writes commits together with the message's row in the inbox.
void notify(postrider::Transaction& tx, const orders::OrderPlaced& event,
            const postrider::Message& message) {
  tx.execute("INSERT INTO notifications VALUES ($1, $2, $3, $4, $5, $6)", event.order_id,
             event.customer_id, fmt::format("Thank you for your order of {}.", event.total.text()),
             message.id, message.trace.traceparent, message.trace.tracestate);
}

void consume(const orders::Flags& flags, const std::stop_token& stop) {
  const postrider::OtlpTracing tracing("orders-consumer");
  const postrider::Database database = postrider::connect(flags.at("db"));
  database.migrate();
  database.transact(create_tables);

  postrider::Consumer consumer(database, {.name = "notifications"});
  consumer.on<orders::OrderPlaced>(notify);
  consumer.run(*postrider::receiver(flags.at("from"), orders::secrets()), stop);

  const postrider::ConsumerCounters counters = consumer.counters();
  fmt::print("applied={} duplicates={} parked={}\n", counters.applied, counters.duplicates,
             counters.parked);
}

}  // namespace

int main(int argc, char** argv) {
  return orders::run_program({.usage = usage, .required = {"db", "from"}, .run = consume}, argc,
                             argv);
}
