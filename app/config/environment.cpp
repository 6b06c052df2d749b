#include "config/environment.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <string_view>
#include <vector>

namespace postrider::app {
namespace {

/// Takes `NAME}` off the front of `text`, and returns the variable's value.
std::string take_variable(std::string_view& text, const Input& input) {
  const std::size_t end =
      text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
  if (end == 0 || end == std::string_view::npos || text[end] != '}') {
    input.refuse("has a ${ that is not of the form ${NAME}; write $${ for those two characters");
  }
  const std::string name(text.substr(0, end));
  text.remove_prefix(end + 1);
  const std::optional<Input> variable = environment_variable(name);
  if (!variable)
    input.refuse(fmt::format("needs the environment variable {}, which is unset", name));
  return variable->verbatim();
}

}  // namespace

std::optional<Input> environment_variable(const std::string& name) {
  const char* const value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe)
  if (value == nullptr) return std::nullopt;
  return Input(name, {value});
}

Input expand_variables(const Input& input) {
  std::vector<std::string> words;
  for (std::string_view rest : input.words()) {
    std::string& word = words.emplace_back();
    while (!rest.empty()) {
      if (rest.starts_with("$${")) {
        word += "${";
        rest.remove_prefix(3);
      } else if (rest.starts_with("${")) {
        rest.remove_prefix(2);
        word += take_variable(rest, input);
      } else {
        word += rest.front();
        rest.remove_prefix(1);
      }
    }
  }
  return {input.place(), std::move(words)};
}

}  // namespace postrider::app
