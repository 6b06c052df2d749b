#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include <postrider/errors.hpp>
#include <postrider/event.hpp>

namespace postrider {

inline constexpr int max_json_depth = 128;

/// Parses untrusted JSON. Throws InvalidMessage, whose text quotes nothing of the input.
nlohmann::json parse_json(std::string_view text);

/// JSON for each event that has nlohmann-json's `to_json`, and `from_json` if it is consumed.
template <Event E>
  requires std::constructible_from<nlohmann::json, const E&> ||
           requires(const nlohmann::json& json) { json.get<E>(); }
struct Serializer<E> {
  static constexpr std::string_view content_type = "application/json";
  static constexpr bool binary = false;

  static std::string serialize(const E& event) {
    try {
      return nlohmann::json(event).dump();
    } catch (const nlohmann::json::exception& error) {
      throw InvalidMessage(std::string("the event cannot be written as JSON: ") + error.what());
    }
  }

  static E deserialize(std::string_view payload) {
    try {
      return parse_json(payload).get<E>();
    } catch (const nlohmann::json::exception& error) {
      throw InvalidMessage(std::string("the payload does not fit the event: ") + error.what());
    }
  }
};

}  // namespace postrider
