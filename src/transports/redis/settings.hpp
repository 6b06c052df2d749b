#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/url.hpp"
#include "net/tls.hpp"

// What a URL says. Each `parse` throws ConfigError.
namespace postrider::redis {

struct Servers {
  std::vector<detail::Address> addresses{};
  std::vector<std::string> login{};  ///< nothing, a password, or a user and a password
  unsigned database = 0;
  std::optional<net::TlsFiles> tls{};

  /// Safe to log.
  [[nodiscard]] std::string name() const { return "Redis at " + addresses.front().text(); }
};

struct SendSettings {
  Servers servers{};
  std::string stream{};
  bool needs_disk = true;
  std::optional<int> replicas{};
  std::chrono::milliseconds timeout{};  ///< for the disk, and for the replicas
  int most_entries = 0;                 ///< 0 for a stream that is never trimmed
  std::string address{};                ///< these two are as on record
  std::string route{};

  static SendSettings parse(std::string_view url);
};

struct ReceiveSettings {
  Servers servers{};
  std::string stream{};
  std::string group{};  ///< empty for the consumer's name
  std::string payload_field{};
  std::size_t prefetch = 0;
  std::chrono::milliseconds takeover{};
  std::string address{};  ///< as on record

  static ReceiveSettings parse(std::string_view url);
};

}  // namespace postrider::redis
