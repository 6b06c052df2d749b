#include "transports/rabbitmq/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <sstream>

#include <postrider/errors.hpp>

#include "transports/rabbitmq/amqp.hpp"

namespace postrider::rabbitmq {
namespace {

using detail::Url;

constexpr std::string_view default_exchange = "postrider";
constexpr std::size_t credentials_bytes = 3000;  // the login must fit the smallest frame

std::string text(const Url::Parameters& given, const char* name, std::string_view otherwise = {}) {
  return given.contains(name) ? given.at(name) : std::string(otherwise);
}

int number(const Url::Parameters& given, const char* name, int otherwise, int most) {
  if (!given.contains(name)) return otherwise;
  const std::string& digits = given.at(name);
  const char* const end = digits.data() + digits.size();
  int value = 0;
  if (std::from_chars(digits.data(), end, value).ptr != end || value < 1 || value > most) {
    throw ConfigError(fmt::format("the URL's {} must be a whole number from 1 to {}", name, most));
  }
  return value;
}

std::string choice(const Url::Parameters& given, const char* name, std::string_view usual,
                   std::string_view other) {
  std::string value = text(given, name, usual);
  if (value != usual && value != other) {
    throw ConfigError(fmt::format("the URL's {} must be {} or {}", name, usual, other));
  }
  return value;
}

std::optional<TlsFiles> read_tls(const Url& url, const Url::Parameters& given) {
  TlsFiles files{text(given, "cacert"), text(given, "cert"), text(given, "key")};
  if (url.scheme == "amqp") {
    if (files != TlsFiles{}) throw ConfigError("cacert, cert and key need an amqps:// URL");
    return std::nullopt;
  }
  if (files.cert.empty() != files.key.empty()) {
    throw ConfigError("a client certificate needs both cert and key in the URL");
  }
  make_tls_context(files);  // so that a wrong path stops the start, and not the first message
  return files;
}

Broker read_broker(const Url& url, const Url::Parameters& given) {
  if (url.scheme != "amqp" && url.scheme != "amqps") {
    throw ConfigError("a RabbitMQ URL starts with amqp:// or amqps://");
  }
  Broker broker{
      .address = {url.address.host.empty() ? "localhost" : url.address.host,
                  url.address.port.value_or(url.scheme == "amqps" ? 5671 : 5672)},
      .user = url.user.value_or("guest"),
      .password = url.password.value_or("guest"),
      .virtual_host = url.path.size() > 1 ? detail::percent_decode(url.path.substr(1)) : "/",
      .heartbeat = std::chrono::seconds(number(given, "heartbeat", 10, 3600)),
      .tls = read_tls(url, given)};
  require_short("the virtual host", broker.virtual_host);
  if (broker.user.size() + broker.password.size() > credentials_bytes) {
    throw ConfigError(fmt::format("the user and password are over {} bytes", credentials_bytes));
  }
  return broker;
}

std::vector<std::string> split_bindings(const std::string& list) {
  std::vector<std::string> bindings;
  std::istringstream stream(list);
  for (std::string binding; std::getline(stream, binding, ',');) {
    require_short("a binding", binding);
    bindings.push_back(binding);
  }
  return bindings;
}

}  // namespace

void require_short(std::string_view what, std::string_view name) {
  if (name.size() > short_string_bytes) {
    throw ConfigError(fmt::format("{} is over {} bytes", what, short_string_bytes));
  }
}

SendSettings SendSettings::parse(std::string_view url) {
  const Url parsed = Url::parse(url);
  const Url::Parameters given =
      parsed.parameters({"exchange", "routing_key", "heartbeat", "cacert", "cert", "key"});
  const std::string exchange = text(given, "exchange", default_exchange);
  const std::string routing_key = text(given, "routing_key", "{type}");
  require_short("the exchange", exchange);
  require_short("the routing key", routing_key);
  const detail::Route route(exchange);
  return {read_broker(parsed, given), route, detail::Route(routing_key),
          route.is_constant() ? std::optional(exchange) : std::nullopt};
}

ReceiveSettings ReceiveSettings::parse(std::string_view url) {
  const Url parsed = Url::parse(url);
  const Url::Parameters given =
      parsed.parameters({"exchange", "queue", "queue_type", "single_active", "prefetch", "bind",
                         "heartbeat", "cacert", "cert", "key"});
  ReceiveSettings settings{
      .broker = read_broker(parsed, given),
      .exchange = text(given, "exchange", default_exchange),
      .queue_type = choice(given, "queue_type", "quorum", "classic"),
      .single_active = choice(given, "single_active", "true", "false") == "true",
      .prefetch = static_cast<std::uint16_t>(
          number(given, "prefetch", 100, std::numeric_limits<std::uint16_t>::max()))};
  require_short("the exchange", settings.exchange);
  if (!detail::Route(settings.exchange).is_constant()) {
    throw ConfigError("a receiver's exchange is one name, without placeholders");
  }
  if (given.contains("queue")) {
    settings.queue = given.at("queue");
    require_short("the queue", *settings.queue);
    if (settings.queue->empty())
      throw ConfigError("the URL's queue is empty; name one, or omit it");
  }
  if (given.contains("bind")) settings.bindings = split_bindings(given.at("bind"));
  return settings;
}

}  // namespace postrider::rabbitmq
