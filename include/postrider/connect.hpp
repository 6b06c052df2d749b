#pragma once

#include <memory>
#include <string>

#include <postrider/database.hpp>
#include <postrider/transport.hpp>

// Adapters by URL, for programs that choose them at run time. Link `postrider::all`.
// Each throws ConfigError for a URL that it cannot use.
namespace postrider {

/// `postgresql://…`, a libpq connection string, or `sqlite:PATH`.
Database connect(const std::string& url, const DatabaseOptions& options = {});

/// What a URL should not hold, because URLs get printed.
struct TransportSecrets {
  std::string webhook_secret{};  ///< a Standard Webhooks secret, `whsec_…`
};

/// `amqp[s]://…`, `http[s]://…` or `stdout:`.
Endpoint endpoint(const std::string& url, const TransportSecrets& secrets = {});

/// `amqp[s]://…`, or `http://HOST:PORT/PATH` to listen for webhooks.
std::unique_ptr<Receiver> receiver(const std::string& url, const TransportSecrets& secrets = {});

}  // namespace postrider
