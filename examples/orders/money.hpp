#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace orders {

/// An amount of zero or more, in whole cents: a double cannot hold 0.10.
struct Money {
  std::int64_t cents = 0;

  /// Reads `125`, `125.5` or `125.00`, with up to 16 digits before the point and 2 after it.
  static std::optional<Money> parse(std::string_view text);

  /// Always with two decimals.
  [[nodiscard]] std::string text() const;
};

}  // namespace orders
