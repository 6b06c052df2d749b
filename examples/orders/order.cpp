#include "order.hpp"

#include <chrono>
#include <utility>

#include <postrider/errors.hpp>

#include "json.hpp"

namespace orders {

Order::Order(std::string customer_id, Money total)
    : id_(postrider::new_uuid()),
      customer_id_(std::move(customer_id)),
      total_(total),
      placed_at_(floor<std::chrono::microseconds>(std::chrono::system_clock::now())) {
  raise(OrderPlaced{id_, customer_id_, total_, placed_at_}, {.key = id_});
}

}  // namespace orders

std::string postrider::Serializer<orders::OrderPlaced>::serialize(
    const orders::OrderPlaced& event) {
  namespace json = orders::json;
  return json::object({{"orderId", json::string(event.order_id)},
                       {"customerId", json::string(event.customer_id)},
                       {"total", event.total.text()},
                       {"placedAt", json::string(format_time(event.placed_at))}});
}

orders::OrderPlaced postrider::Serializer<orders::OrderPlaced>::deserialize(
    std::string_view payload) {
  auto fields = orders::json::read_object(payload).value_or(orders::json::Fields{});
  const auto order_id = parse_uuid(fields.strings["orderId"]);
  const auto customer_id = parse_uuid(fields.strings["customerId"]);
  const auto total = orders::Money::parse(fields.numbers["total"]);
  const auto placed_at = parse_time(fields.strings["placedAt"]);
  if (!order_id || !customer_id || !total || !placed_at) {
    throw InvalidMessage("OrderPlaced needs a valid orderId, customerId, total and placedAt");
  }
  return {*order_id, *customer_id, *total, *placed_at};
}
