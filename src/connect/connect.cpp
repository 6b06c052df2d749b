#include <fmt/core.h>

#include <string_view>

#include <postrider/connect.hpp>
#include <postrider/errors.hpp>
#include <postrider/postgres.hpp>
#include <postrider/rabbitmq.hpp>
#include <postrider/sqlite.hpp>
#include <postrider/stdout.hpp>
#include <postrider/webhook.hpp>

#include "core/text.hpp"

namespace postrider {
namespace {

/// In lower case, or empty if the URL starts with none.
std::string scheme_of(const std::string& url) {
  const std::string lower = detail::to_lower(url);
  const std::size_t end = lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-.");
  return end != std::string::npos && lower[end] == ':' ? lower.substr(0, end) : "";
}

[[noreturn]] void refuse_scheme(const std::string& url, std::string_view known) {
  const std::string scheme = scheme_of(url);
  // Without the slashes, what stands before a colon may be half of a credential.
  if (!scheme.empty() && url.compare(scheme.size(), 3, "://") == 0) {
    throw ConfigError(fmt::format("the URL has the unknown scheme \"{}\"; use {}", scheme, known));
  }
  throw ConfigError(fmt::format("the URL starts with no known scheme; use {}", known));
}

std::string sqlite_path(std::string_view url) {
  url.remove_prefix(url.find(':') + 1);
  if (url.starts_with("//")) url.remove_prefix(2);
  if (url.empty()) throw ConfigError("the URL names no file; use sqlite:PATH");
  return std::string(url);
}

}  // namespace

Database connect(const std::string& url, const DatabaseOptions& options) {
  const std::string scheme = scheme_of(url);
  const bool is_connection_string = scheme.empty() && url.find('=') < url.find(':');
  if (scheme == "postgresql" || scheme == "postgres" || is_connection_string) {
    return postgres::connect(scheme + url.substr(scheme.size()), options);
  }
  if (scheme == "sqlite") return sqlite::open(sqlite_path(url), options);
  refuse_scheme(url, "postgresql://HOST/DATABASE, a libpq connection string or sqlite:PATH");
}

Endpoint endpoint(const std::string& url, const TransportSecrets& secrets,
                  const TransportOptions& options) {
  const std::string scheme = scheme_of(url);
  if (scheme == "amqp" || scheme == "amqps") return rabbitmq::endpoint(url);
  if (scheme == "http" || scheme == "https") {
    return webhook::endpoint(url, {.secret = secrets.webhook_secret,
                                   .timeout = options.webhook_timeout,
                                   .concurrency = options.webhook_concurrency,
                                   .ca_file = options.webhook_ca_file});
  }
  if (scheme == "stdout") {
    if (url != url.substr(0, scheme.size() + 1)) throw ConfigError("nothing may follow stdout:");
    return standard_output::endpoint();
  }
  refuse_scheme(url, "amqp://, amqps://, http://, https:// or stdout:");
}

std::unique_ptr<Receiver> receiver(const std::string& url, const TransportSecrets& secrets) {
  const std::string scheme = scheme_of(url);
  if (scheme == "amqp" || scheme == "amqps") return rabbitmq::receiver(url);
  if (scheme == "http" || scheme == "https") {
    return webhook::receiver(url, {.secret = secrets.webhook_secret});
  }
  refuse_scheme(url, "amqp://, amqps:// or http://");
}

}  // namespace postrider
