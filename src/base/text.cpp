#include "base/text.hpp"

#include <fmt/format.h>
#include <openssl/asn1.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstring>
#include <span>

namespace postrider::detail {
namespace {

/// The length of the character that `bytes` starts with, or 0 if text cannot hold it.
std::size_t character_bytes(std::string_view bytes) {
  const auto* const data = reinterpret_cast<const unsigned char*>(bytes.data());
  if (data[0] < 0x80) return data[0] == 0 ? 0 : 1;
  unsigned long code_point = 0;
  const int length =
      UTF8_getc(data, static_cast<int>(std::min<std::size_t>(bytes.size(), 4)), &code_point);
  return length > 0 && code_point <= 0x10FFFF ? static_cast<std::size_t>(length) : 0;
}

/// Whether it starts with eight characters of ASCII, none of which is NUL.
bool starts_with_plain_word(std::string_view bytes) {
  std::uint64_t word = 0;
  if (bytes.size() < sizeof word) return false;
  std::memcpy(&word, bytes.data(), sizeof word);
  return ((word | (word - 0x0101010101010101U)) & 0x8080808080808080U) == 0;
}

}  // namespace

bool is_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::size_t length = starts_with_plain_word(bytes) ? 8 : character_bytes(bytes);
    if (length == 0) return false;
    bytes.remove_prefix(length);
  }
  return true;
}

std::string to_text(std::string_view bytes, std::size_t max_characters) {
  if (bytes.size() <= max_characters && is_text(bytes)) return std::string(bytes);
  std::string text;
  for (std::size_t count = 0; count < max_characters && !bytes.empty(); ++count) {
    const std::size_t length = character_bytes(bytes);
    text += length == 0 ? "\uFFFD" : bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string to_hex(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(std::as_bytes(std::span(bytes)), ""));
}

std::string storable_error(std::string_view error) { return to_text(error, 4000); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

std::vector<std::string> split_list(std::string_view list) {
  const std::vector<std::string_view> parts = split(list, ',');
  return {parts.begin(), parts.end()};
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char sign) {
    return std::isalnum(sign) != 0 || sign == '_' || sign == '-' || sign == '.';
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  return '\'' + replace_all(text, "'", R"('\'')") + '\'';
}

}  // namespace postrider::detail
