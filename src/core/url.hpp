#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace postrider::detail {

struct Address {
  std::string host{};  ///< an IPv6 address has no brackets here
  std::optional<int> port{};

  /// Reads `HOST`, `HOST:PORT` or `[IPV6]:PORT`. The host may be empty, and the port may be 0.
  /// Throws a ConfigError that quotes nothing.
  static Address parse(std::string_view text);

  [[nodiscard]] std::string text() const;
};

/// `scheme://user:password@host:port/path?query`. No error quotes a value, as any may be a secret.
struct Url {
  using Parameters = std::map<std::string, std::string, std::less<>>;

  std::string scheme{};                   ///< in lower case
  std::optional<std::string> user{};      ///< decoded
  std::optional<std::string> password{};  ///< decoded
  Address address{};
  std::string path{};   ///< as written: empty, or from its first slash
  std::string query{};  ///< as written, without the `?`

  /// Braces pass, for routes. Throws ConfigError.
  static Url parse(std::string_view text);

  /// The query, decoded; `+` stays a plus. Throws ConfigError for a repeated or an unknown name.
  [[nodiscard]] Parameters parameters(std::initializer_list<std::string_view> known) const;

  /// `scheme://host:port`, which is safe to log.
  [[nodiscard]] std::string redacted() const;
};

/// Encodes every byte but letters, digits and `-._~`.
std::string percent_encode(std::string_view bytes);

/// Also leaves the characters of `kept` as they are.
std::string percent_encode_except(std::string_view bytes, std::string_view kept);

/// A `%` that two hex digits do not follow stays as it is.
std::string percent_decode(std::string_view text);

}  // namespace postrider::detail
