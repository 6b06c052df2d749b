#pragma once

#include <optional>
#include <string>

#include "transports/rabbitmq/amqp.hpp"

namespace postrider::rabbitmq {

/// The value of a header of any type. Tables and arrays become JSON, and a void has no text.
std::optional<std::string> as_text(const amqp_field_value_t& field);

}  // namespace postrider::rabbitmq
