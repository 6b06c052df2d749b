#include "transports/redis/settings.hpp"

#include <fmt/format.h>

#include <limits>

#include <postrider/errors.hpp>

#include "base/address.hpp"
#include "base/integer.hpp"
#include "transports/redis/entry.hpp"

namespace postrider::redis {
namespace {

constexpr int usual_port = 6379;

// As redis-cli reads it: one word before the @ is the password.
std::vector<std::string> read_login(const detail::Url& url) {
  std::vector<std::string> login;
  if (!url.user.value_or("").empty()) login.push_back(url.user.value_or(""));
  if (url.password && (!login.empty() || !url.password->empty())) login.push_back(*url.password);
  return login;
}

unsigned read_database(std::string_view path) {
  if (path.size() <= 1) return 0;
  if (const auto number = detail::parse_integer<unsigned>(path.substr(1))) return *number;
  throw ConfigError("the path of a Redis URL is a database's number; write ?stream=NAME");
}

Servers read_servers(const detail::Url& url, const detail::UrlParameters& given) {
  if (url.scheme != "redis" && url.scheme != "rediss") {
    throw ConfigError("a Redis URL starts with redis:// or rediss://");
  }
  return {url.addresses(usual_port), read_login(url), read_database(url.path),
          net::read_tls_files(given, url.scheme == "rediss", "rediss://")};
}

std::string read_stream(const detail::UrlParameters& given) {
  std::string stream = given.text("stream");
  if (stream.empty()) throw ConfigError("the Redis URL names no stream; add ?stream=NAME");
  return stream;
}

std::optional<int> read_replicas(const detail::UrlParameters& given) {
  if (!given.has("replicas")) return std::nullopt;
  return given.text("replicas") == "0" ? 0 : given.number("replicas", 1, 100);
}

std::string place_on_record(const Servers& servers, const std::string& stream) {
  return "stream=" + stream +
         (servers.database == 0 ? "" : fmt::format(" database={}", servers.database));
}

}  // namespace

SendSettings SendSettings::parse(std::string_view url) {
  const detail::Url parsed = detail::Url::parse_cluster(url);
  const auto given = parsed.parameters(
      {"stream", "confirm", "replicas", "timeout", "maxlen", "cacert", "cert", "key"});
  SendSettings settings{
      read_servers(parsed, given),
      read_stream(given),
      !given.is("confirm", "memory", "disk"),
      read_replicas(given),
      std::chrono::seconds(given.number("timeout", 10, 20)),
      given.has("maxlen") ? given.number("maxlen", 1, std::numeric_limits<int>::max()) : 0};
  settings.address = detail::address_of(settings.servers.addresses, usual_port);
  settings.route = place_on_record(settings.servers, settings.stream);
  return settings;
}

ReceiveSettings ReceiveSettings::parse(std::string_view url) {
  const detail::Url parsed = detail::Url::parse_cluster(url);
  const auto given = parsed.parameters(
      {"stream", "group", "prefetch", "takeover", "payload_field", "cacert", "cert", "key"});
  ReceiveSettings settings{read_servers(parsed, given),
                           read_stream(given),
                           given.text("group"),
                           given.text("payload_field", usual_payload_field),
                           static_cast<std::size_t>(given.number("prefetch", 200, 10'000)),
                           std::chrono::seconds(given.number("takeover", 10, 3600))};
  // Other braces are a cluster's hash tag.
  for (const char* placeholder : {"{type}", "{key}", "{source}", "{header."}) {
    if (settings.stream.find(placeholder) != std::string::npos) {
      throw ConfigError("a Redis receiver reads one stream; write its name without placeholders");
    }
  }
  settings.address =
      fmt::format("redis {} {}{}", detail::address_of(settings.servers.addresses, usual_port),
                  place_on_record(settings.servers, settings.stream),
                  settings.group.empty() ? "" : " group=" + settings.group);
  return settings;
}

}  // namespace postrider::redis
