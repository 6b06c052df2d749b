#include "transports/rabbitmq/properties.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include <postrider/errors.hpp>

#include "base/url.hpp"
#include "message/wire.hpp"
#include "transports/rabbitmq/field_text.hpp"

namespace postrider::rabbitmq {
namespace {

namespace wire = detail::wire;

/// A part of a message for which AMQP has a property.
struct Field {
  const char* header;
  const char* description;
  amqp_flags_t flag;
  amqp_bytes_t amqp_basic_properties_t::* property;
};
constexpr std::array<Field, 3> fields{{
    {wire::id, "the id", AMQP_BASIC_MESSAGE_ID_FLAG, &amqp_basic_properties_t::message_id},
    {wire::type, "the type", AMQP_BASIC_TYPE_FLAG, &amqp_basic_properties_t::type},
    {wire::content_type, "the content type", AMQP_BASIC_CONTENT_TYPE_FLAG,
     &amqp_basic_properties_t::content_type},
}};

/// The broker routes by the first two and writes the others. No handler sees them.
constexpr std::array<std::string_view, 4> brokers_headers{"CC", "BCC", "x-delivery-count",
                                                          "x-acquired-count"};

/// With a number, the name of a header whose true name is too long, and so starts its value.
constexpr std::string_view long_header = "postrider-long-header-";

constexpr std::uint64_t last_second = 253'402'300'799;  // of the year 9999

/// It also writes these, when it dead-letters a message or serves one from a stream.
bool is_the_brokers(std::string_view name) {
  return std::ranges::count(brokers_headers, name) != 0 || name == "x-death" ||
         name == "x-stream-offset" || name.starts_with("x-first-death-") ||
         name.starts_with("x-last-death-");
}

Headers with_short_names(Headers headers) {
  Headers shortened;
  std::erase_if(headers, [&](const auto& header) {
    if (header.first.size() <= short_string_bytes) return false;
    shortened.emplace(fmt::format("{}{}", long_header, shortened.size() + 1),
                      detail::percent_encode(header.first) + ':' + header.second);
    return true;
  });
  headers.merge(shortened);
  return headers;
}

void read_table(const amqp_table_t& table, Headers& headers) {
  for (const auto& entry : std::span(table.entries, static_cast<std::size_t>(table.num_entries))) {
    const std::string_view name = view(entry.key);
    if (std::ranges::count(brokers_headers, name) != 0 || name == "x-death") continue;
    std::optional<std::string> text = as_text(entry.value);
    if (!text) continue;
    if (name.starts_with(long_header)) {
      const std::size_t colon = text->find(':');
      headers.emplace(detail::percent_decode(text->substr(0, colon)), text->substr(colon + 1));
    } else {
      headers.emplace(name, std::move(*text));
    }
  }
}

}  // namespace

amqp_bytes_t short_string(const char* what, std::string_view text) {
  if (text.size() > short_string_bytes) {
    throw InvalidMessage(fmt::format("{} has {} bytes, and RabbitMQ takes {}", what, text.size(),
                                     short_string_bytes));
  }
  return bytes(text);
}

Properties::Properties(const Message& message, Envelope envelope, bool is_wrapped)
    : headers_(with_short_names(wire::to_headers(message, {is_wrapped, is_the_brokers}))) {
  // Brighter parses the property `type` as a media type.
  if (envelope == Envelope::brighter) headers_[wire::type] = message.content_type;
  for (const auto& [name, value] : headers_) {
    const std::string_view own = name;
    const auto* const field = std::ranges::find(fields, own, &Field::header);
    // The type in an application's own table may be too long for its property.
    if (field != fields.end() && (own != wire::type || value.size() <= short_string_bytes)) {
      properties_._flags |= field->flag;
      properties_.*field->property = short_string(field->description, value);
    } else {
      table_.add_text(own, value);
    }
  }
  properties_._flags |= AMQP_BASIC_HEADERS_FLAG | AMQP_BASIC_DELIVERY_MODE_FLAG;
  properties_.headers = table_.get();
  properties_.delivery_mode = AMQP_DELIVERY_PERSISTENT;

  const auto seconds = std::chrono::floor<std::chrono::seconds>(message.occurred_at);
  if (seconds.time_since_epoch().count() >= 0) {
    properties_._flags |= AMQP_BASIC_TIMESTAMP_FLAG;
    properties_.timestamp = static_cast<std::uint64_t>(seconds.time_since_epoch().count());
  }
}

Headers read_properties(const amqp_basic_properties_t& properties) {
  const auto has = [&](amqp_flags_t flag) { return (properties._flags & flag) != 0; };
  Headers headers;
  for (const Field& field : fields) {
    if (has(field.flag)) headers.emplace(field.header, view(properties.*field.property));
  }
  if (has(AMQP_BASIC_HEADERS_FLAG)) read_table(properties.headers, headers);
  // The header has microseconds, and the property only seconds.
  if (!headers.contains(wire::occurred_at) && has(AMQP_BASIC_TIMESTAMP_FLAG) &&
      properties.timestamp <= last_second) {
    headers.emplace(wire::occurred_at,
                    format_time(Time(std::chrono::seconds(properties.timestamp))));
  }
  return headers;
}

}  // namespace postrider::rabbitmq
