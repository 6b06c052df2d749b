#pragma once

#include <string>

#include <postrider/envelope.hpp>
#include <postrider/message.hpp>

#include "transports/rabbitmq/amqp.hpp"

namespace postrider::rabbitmq {

/// All of a message but its payload, as the properties of a persistent AMQP message.
class Properties {
 public:
  /// Throws InvalidMessage for a field that the protocol cannot carry.
  explicit Properties(const Message& message, Envelope envelope = Envelope::plain,
                      bool is_wrapped = false);
  Properties(const Properties&) = delete;
  Properties& operator=(const Properties&) = delete;

  [[nodiscard]] const amqp_basic_properties_t& get() const { return properties_; }

 private:
  Headers headers_;
  Table table_;
  amqp_basic_properties_t properties_{};
};

/// The reverse, for `wire::to_message`. Another publisher's values become text.
Headers read_properties(const amqp_basic_properties_t& properties);

/// Points into `text`. Throws an InvalidMessage that names `what` if it is too long.
amqp_bytes_t short_string(const char* what, std::string_view text);

}  // namespace postrider::rabbitmq
