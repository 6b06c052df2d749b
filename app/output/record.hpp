#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "command.hpp"

// What commands report, as plain data, so that only one file compiles the JSON library.
namespace postrider::app {

struct Field;
using Record = std::vector<Field>;

struct Field {
  using Value = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string,
                             std::vector<std::string>, std::vector<Record>>;

  std::string_view name;
  Value value;
};

template <class T>
Field::Value or_null(const std::optional<T>& value) {
  if (!value) return nullptr;
  return *value;
}

/// One line of ASCII, with the fields in their order.
std::string to_json(const Record& record);

Flag json_flag();
void print_json(const Record& record);

/// Throws if standard output did not take all that was printed.
void flush_output();

}  // namespace postrider::app
