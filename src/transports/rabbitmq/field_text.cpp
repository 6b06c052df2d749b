#include "transports/rabbitmq/field_text.hpp"

#include <fmt/format.h>

#include <span>
#include <utility>

#include "base/json_text.hpp"

namespace postrider::rabbitmq {
namespace {

std::string decimal_text(amqp_decimal_t decimal) {
  const auto value = static_cast<std::int32_t>(decimal.value);
  std::string digits = fmt::format("{:0{}}", value, decimal.decimals + (value < 0 ? 2 : 1));
  if (decimal.decimals > 0) digits.insert(digits.size() - decimal.decimals, ".");
  return digits;
}

std::optional<std::string> scalar_text(const amqp_field_value_t& field) {
  const auto& value = field.value;
  switch (field.kind) {
    case AMQP_FIELD_KIND_UTF8:
    case AMQP_FIELD_KIND_BYTES:
      return std::string(view(value.bytes));
    case AMQP_FIELD_KIND_BOOLEAN:
      return fmt::to_string(value.boolean != 0);
    case AMQP_FIELD_KIND_I8:
      return std::to_string(value.i8);
    case AMQP_FIELD_KIND_U8:
      return std::to_string(value.u8);
    case AMQP_FIELD_KIND_I16:
      return std::to_string(value.i16);
    case AMQP_FIELD_KIND_U16:
      return std::to_string(value.u16);
    case AMQP_FIELD_KIND_I32:
      return std::to_string(value.i32);
    case AMQP_FIELD_KIND_U32:
      return std::to_string(value.u32);
    case AMQP_FIELD_KIND_I64:
      return std::to_string(value.i64);
    case AMQP_FIELD_KIND_U64:
    case AMQP_FIELD_KIND_TIMESTAMP:
      return std::to_string(value.u64);
    case AMQP_FIELD_KIND_F32:
      return fmt::to_string(value.f32);
    case AMQP_FIELD_KIND_F64:
      return fmt::to_string(value.f64);
    case AMQP_FIELD_KIND_DECIMAL:
      return decimal_text(value.decimal);
    default:
      return std::nullopt;
  }
}

/// It goes no deeper than the decoder has just gone.
void add_json(const amqp_field_value_t& field, std::string& json) {
  const auto& value = field.value;
  const char* comma = "";
  if (field.kind == AMQP_FIELD_KIND_TABLE) {
    json += '{';
    for (const auto& entry :
         std::span(value.table.entries, static_cast<std::size_t>(value.table.num_entries))) {
      json += std::exchange(comma, ",") + detail::json_string(view(entry.key)) + ':';
      add_json(entry.value, json);
    }
    json += '}';
  } else if (field.kind == AMQP_FIELD_KIND_ARRAY) {
    json += '[';
    for (const auto& entry :
         std::span(value.array.entries, static_cast<std::size_t>(value.array.num_entries))) {
      json += std::exchange(comma, ",");
      add_json(entry, json);
    }
    json += ']';
  } else {
    const std::string text = scalar_text(field).value_or("null");
    const bool is_string =
        field.kind == AMQP_FIELD_KIND_UTF8 || field.kind == AMQP_FIELD_KIND_BYTES;
    // JSON has no number for infinity.
    json += is_string || !detail::is_json(text) ? detail::json_string(text) : text;
  }
}

}  // namespace

std::optional<std::string> as_text(const amqp_field_value_t& field) {
  if (field.kind != AMQP_FIELD_KIND_TABLE && field.kind != AMQP_FIELD_KIND_ARRAY)
    return scalar_text(field);
  std::string json;
  add_json(field, json);
  return json;
}

}  // namespace postrider::rabbitmq
