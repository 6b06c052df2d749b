#include "money.hpp"

#include <fmt/core.h>

namespace orders {

std::optional<Money> Money::parse(std::string_view text) {
  const std::string_view whole = text.substr(0, text.find('.'));
  const std::string_view fraction = whole == text ? "" : text.substr(whole.size() + 1);
  if (whole.empty() || whole.size() > 16 || fraction.size() > 2) return std::nullopt;

  const std::string digits = fmt::format("{}{:0<2}", whole, fraction);
  if (digits.find_first_not_of("0123456789") != std::string::npos) return std::nullopt;
  return Money{std::stoll(digits)};
}

std::string Money::text() const { return fmt::format("{}.{:02}", cents / 100, cents % 100); }

}  // namespace orders
