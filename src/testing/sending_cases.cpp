// The conformance suite's cases on a destination that works.
#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "message/route_names.hpp"
#include "testing/eventually.hpp"
#include "testing/trial.hpp"

namespace postrider::testing {
namespace {

Message binary_message(std::string payload) {
  Message message = make_message(std::move(payload));
  message.binary = true;
  message.content_type = "application/octet-stream";
  return message;
}

std::string every_byte() {
  std::string bytes(256, '\0');
  std::iota(bytes.begin(), bytes.end(), '\0');
  return bytes;
}

void send_every_field(Trial& trial) {
  Message full = make_message(R"({"total":125.00})");
  full.schema_version = 7;
  full.key = "order-7";
  full.content_type = "application/vnd.orders+json; charset=utf-8";
  full.headers = {{"tenant", "acme"}, {"x-request-id", "42"}};
  full.trace = {"00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "a=1,b=two"};
  trial.expect_round_trip({full, make_message()});
}

void send_every_byte(Trial& trial) {
  trial.expect_round_trip(
      {binary_message(every_byte()), binary_message(""), make_message(""),
       make_message("\"Žluťoučký 注文 🚚\""),
       make_message(" {\"b\" :1.10,\r\n\t\"a\":\"\\u00e9\\\\\", \"a\":1e2 }\n")});
}

void send_large_payload(Trial& trial) {
  std::string payload;
  while (payload.size() < trial.destination.large_payload_bytes())
    payload += every_byte() + std::to_string(payload.size());
  trial.expect_round_trip({binary_message(payload)});
}

void send_awkward_text(Trial& trial) {
  std::vector<Message> messages;
  for (const std::string& text :
       {std::string("a\r\nx-other: b"), std::string(" padded\t"), std::string("100%25 %zz+"),
        std::string("注文 é"), std::string("{type}.#.*"), std::string("Nats-Rollup: all"),
        std::string("\"quoted\", \\;"), std::string(limits::key_bytes, 'k')}) {
    Message& message = messages.emplace_back(make_message());
    message.key = text;
    message.headers = {{"note", text}, {"blank", ""}};
  }
  messages.emplace_back(make_message()).key = "";
  trial.expect_round_trip(messages);
}

void send_posing_headers(Trial& trial) {
  Message message = make_message();
  message.headers = {{"postrider-id", new_uuid()},
                     {"postrider-type", "Other"},
                     {"postrider-key", "other"},
                     {"postrider-schema-version", "9"}};
  expect_delivered({trial.sender().send(message)});
  require(detail::eventually([&] { return !trial.destination.arrived().empty(); }),
          "nothing arrived");
  Message arrived = trial.destination.arrived().front();
  arrived.headers = message.headers;
  arrived.binary = message.binary;
  require(arrived == message, "it arrived as " + describe(arrived));
}

void name_routes(Trial& trial) {
  const Endpoint endpoint = trial.destination.endpoint();
  require(endpoint.route_of || !endpoint.routes_by_key, "routes_by_key needs a route_of");
  if (!endpoint.route_of) return;
  std::set<std::string> names;
  const std::string longest(limits::key_bytes - 1, 'k');
  for (const std::string& key : {longest + '1', longest + '2', std::string("注文 é")}) {
    Message message = make_message("\"card 4111\"");
    message.key = key;
    const std::string name = endpoint.route_of(message);
    require(!name.empty() && name.size() <= detail::RouteNames::most_bytes && detail::is_text(name),
            "a route's name is not 1 to 255 bytes of text");
    require(name.find("card 4111") == std::string::npos, "a route's name quotes the payload");
    require(name == endpoint.route_of(message), "a message's route changes");
    require(
        !endpoint.routes_by_key || (names.insert(name).second && detail::without_key(name) != name),
        "with routes_by_key, each key needs a name of its own, which ends in key=KEY");
  }
}

void send_full_window(Trial& trial) {
  const std::size_t capacity = trial.sender().capacity();
  require(capacity > 0, "the capacity is 0");
  trial.expect_round_trip(make_messages(capacity + 3));
}

void send_one_twice(Trial& trial) {
  const Message message = make_message();
  if (!trial.destination.drops_repeats()) return trial.expect_round_trip({message, message});
  expect_delivered(trial.sender().send({message, message}));
  const Message last = make_message();
  expect_delivered({trial.sender().send(last)});
  trial.expect_arrival({message, last});
  require(trial.destination.arrived().size() == 2, "the repeat was not dropped");
}

void send_in_turn(Trial& trial) {
  Sender sender = trial.sender();
  const std::vector<Message> messages = make_run(20);
  for (const Message& message : messages) expect_delivered({sender.send(message)});
  trial.expect_arrival(messages);
  if (!trial.destination.keeps_order()) return;
  require(ids_of(trial.destination.arrived()) == ids_of(messages), "they arrived in another order");
}

void send_on_two_lanes(Trial& trial) {
  const Endpoint endpoint = trial.destination.endpoint();
  Sender one = trial.sender(endpoint);
  Sender other = trial.sender(endpoint);
  const std::vector<Message> messages = make_messages(2);
  const Sender::Tickets tickets = one.start({messages[0]});
  expect_delivered({other.send(messages[1])});
  expect_delivered(one.wait(tickets));
  trial.expect_arrival(messages);
}

void destroy_in_mid_window(Trial& trial) {
  Sender sender = trial.sender();
  const std::vector<Message> first = make_messages(1);
  expect_delivered(sender.send(first));
  sender.start(make_messages(std::min<std::size_t>(sender.capacity(), 200)));
  expect_prompt("the destructor", [&] { sender.close(); });
  trial.expect_arrival(first);
}

}  // namespace

std::span<const Case> sending_cases() {
  static constexpr auto cases = std::to_array<Case>({
      {Group::sending, "every field arrives", send_every_field},
      {Group::sending, "every byte of the payload arrives", send_every_byte},
      {Group::sending, "a large payload arrives", send_large_payload},
      {Group::sending, "awkward keys and header values stay text", send_awkward_text},
      {Group::sending, "headers cannot pose as the message's own fields", send_posing_headers},
      {Group::sending, "routes have names that can be stored and shown", name_routes},
      {Group::sending, "a full window arrives, with one receipt for each parcel", send_full_window},
      {Group::sending, "two attempts at one message get a receipt each", send_one_twice},
      {Group::sending, "one key's messages, sent in turn, arrive in order", send_in_turn},
      {Group::sending, "two lanes share an endpoint", send_on_two_lanes},
      {Group::sending, "destruction is prompt, and what was confirmed arrives",
       destroy_in_mid_window},
  });
  return cases;
}

}  // namespace postrider::testing
