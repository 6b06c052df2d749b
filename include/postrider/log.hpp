#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace postrider {

enum class LogLevel : std::uint8_t { debug, info, warning, error };

/// No record holds a payload or a secret. Values may hold users' text, so escape them on output.
struct LogRecord {
  LogLevel level = LogLevel::info;
  std::string_view event{};  ///< a fixed phrase, such as "message is dead"
  std::vector<std::pair<std::string_view, std::string>> fields{};
};

using Logger = std::function<void(const LogRecord&)>;

/// Replaces the logger of the whole process. Calls to it never overlap. The default writes
/// `format_log_line` to standard error, for warnings and errors.
void set_logger(Logger logger);

/// One line of text with the time, the level, the event and the quoted fields; no newline.
std::string format_log_line(const LogRecord& record);

std::string_view to_string(LogLevel level);

}  // namespace postrider
