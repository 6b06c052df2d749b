#pragma once

#include <string>
#include <string_view>

#include <postrider/aggregate.hpp>
#include <postrider/event.hpp>

#include "money.hpp"

namespace orders {

struct OrderPlaced {
  static constexpr postrider::EventType event_type{"OrderPlaced", 1};

  std::string order_id;
  std::string customer_id;
  Money total;
  postrider::Time placed_at;
};

/// Knows nothing of the outbox: the transaction that tracks it enqueues what it raises.
class Order : public postrider::Aggregate {
 public:
  /// Places a new order.
  Order(std::string customer_id, Money total);

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] const std::string& customer_id() const { return customer_id_; }
  [[nodiscard]] Money total() const { return total_; }
  [[nodiscard]] postrider::Time placed_at() const { return placed_at_; }

 private:
  std::string id_;
  std::string customer_id_;
  Money total_;
  postrider::Time placed_at_;
};

}  // namespace orders

/// Most events need only `<postrider/json.hpp>` and a `to_json`. This one brings its own
/// serializer, because a JSON library would take the total through a double.
template <>
struct postrider::Serializer<orders::OrderPlaced> {
  static constexpr std::string_view content_type = "application/json";
  static constexpr bool binary = false;

  static std::string serialize(const orders::OrderPlaced& event);
  static orders::OrderPlaced deserialize(std::string_view payload);
};
