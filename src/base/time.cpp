#include <fmt/compile.h>

#include <algorithm>
#include <chrono>
#include <ctime>

#include <postrider/message.hpp>

#include "base/text.hpp"

namespace postrider {
namespace {

bool is_digit(char sign) { return sign >= '0' && sign <= '9'; }

/// Removes it from the start of `rest`, if there is one.
std::chrono::microseconds take_fraction(std::string_view& rest) {
  std::chrono::microseconds fraction{};
  if (!rest.starts_with('.')) return fraction;
  rest.remove_prefix(1);
  for (int scale = 100'000; !rest.empty() && is_digit(rest[0]); scale /= 10, rest.remove_prefix(1))
    fraction += std::chrono::microseconds((rest[0] - '0') * scale);
  return fraction;
}

std::optional<Time> time_of(const std::tm& fields, std::chrono::microseconds fraction) {
  using namespace std::chrono;
  const year_month_day date = year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!date.ok()) return std::nullopt;
  return sys_days(date) + hours(fields.tm_hour) + minutes(fields.tm_min) +
         seconds(fields.tm_sec - fields.tm_gmtoff) + fraction;
}

/// Databases give each row's times so, in UTC, and `strptime` takes ten times as long.
std::optional<Time> parse_usual_time(std::string_view text) {
  constexpr std::string_view shape = "0000-00-00T00:00:00";
  const auto fits = [](char sign, char wanted) {
    return wanted == '0' ? is_digit(sign) : sign == wanted || (wanted == 'T' && sign == ' ');
  };
  if (!std::ranges::equal(text.substr(0, shape.size()), shape, fits)) return std::nullopt;
  const auto pair = [text](std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; };
  std::tm fields{};
  fields.tm_year = pair(0) * 100 + pair(2) - 1900;
  fields.tm_mon = pair(5) - 1;
  fields.tm_mday = pair(8);
  fields.tm_hour = pair(11);
  fields.tm_min = pair(14);
  fields.tm_sec = pair(17);
  std::string_view rest = text.substr(shape.size());
  const std::chrono::microseconds fraction = take_fraction(rest);
  const bool is_in_range = fields.tm_hour < 24 && fields.tm_min < 60 && fields.tm_sec < 60;
  return is_in_range && (rest == "Z" || rest == "+00") ? time_of(fields, fraction) : std::nullopt;
}

}  // namespace

Time current_time() { return std::chrono::floor<Time::duration>(std::chrono::system_clock::now()); }

std::string format_time(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z"),
                     static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

std::optional<Time> parse_time(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (const std::optional<Time> usual = parse_usual_time(text)) return usual;
  std::string spelled = detail::to_lower(text);
  std::ranges::replace(spelled, 't', ' ');
  std::ranges::replace(spelled, 'z', 'Z');

  std::tm fields{};
  const char* const end = spelled.c_str() + spelled.size();
  const char* const after_seconds = strptime(spelled.c_str(), "%Y-%m-%d %H:%M:%S", &fields);
  if (after_seconds == nullptr || spelled.find('-') != 4) return std::nullopt;
  std::string_view rest(after_seconds, end);
  const std::chrono::microseconds fraction = take_fraction(rest);
  if (strptime(end - rest.size(), "%z", &fields) != end) return std::nullopt;
  return time_of(fields, fraction);
}

}  // namespace postrider
