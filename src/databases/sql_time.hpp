#pragma once

#include <optional>
#include <string>

#include <postrider/message.hpp>

namespace postrider::detail {

/// As `parse_time`, but it may lack its zone, which is then UTC, its seconds, or its time of day.
inline std::optional<Time> parse_sql_time(const std::string& text) {
  if (const std::optional<Time> time = parse_time(text)) return time;
  for (const char* const missing : {"Z", ":00Z", " 00:00:00Z"}) {
    if (const std::optional<Time> time = parse_time(text + missing)) return time;
  }
  return std::nullopt;
}

}  // namespace postrider::detail
