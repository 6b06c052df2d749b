#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// JSON in which a number stays the text that it was written as, so that money stays exact.
namespace orders::json {

/// The strings and numbers at the top level of an object, by name.
struct Fields {
  std::map<std::string, std::string> strings;
  std::map<std::string, std::string> numbers;
};

/// Gives nothing unless `text` is a JSON object.
std::optional<Fields> read_object(std::string_view text);

std::string string(std::string_view text);

/// The values and items are JSON already.
std::string object(std::initializer_list<std::pair<std::string_view, std::string>> members);
std::string array(const std::vector<std::string>& items);

}  // namespace orders::json
