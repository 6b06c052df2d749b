#include "transports/redis/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/integer.hpp"
#include "base/probe_warning.hpp"
#include "message/route.hpp"
#include "net/broken.hpp"

namespace postrider::redis {
namespace {

void warn_of(std::vector<std::string> risks, const ServerSettings& server) {
  std::ranges::copy(server.doubts(), std::back_inserter(risks));
  if (risks.empty()) return;
  throw detail::ProbeWarning(
      fmt::format("the login works, but entries may be lost: {}", fmt::join(risks, "; ")));
}

std::optional<int> replicas_of(const ServerSettings& server) {
  return detail::parse_integer<int>(server["connected_slaves"]);
}

void require_stream(Primary& primary, const SendSettings& settings, const ServerSettings& server) {
  if (detail::Route(settings.stream).is_constant()) {
    if (!primary.trial.is("ERR The ID specified")) primary.trial.require_success();
    const Reply length = primary.connection->call({"XLEN", settings.stream});
    if (length.is("WRONGTYPE ")) throw net::Broken(length.text);
  } else if (primary.trial.is("OOM ")) {
    throw net::Broken(primary.trial.text);
  } else if (server["cluster_enabled"] == "1") {
    throw net::Broken(
        "a cluster spreads streams over its nodes, and a destination reaches one node; name a "
        "stream without placeholders");
  }
}

}  // namespace

// The server refuses this id, but only once the user's rights, the node and its memory have passed.
Primary primary_for(const SendSettings& settings, const net::Waiter& waiter) {
  return find_primary(settings.servers, {"XADD", settings.stream, "0-0", "trial", ""}, waiter);
}

// No entry has this id.
Primary primary_for(const ReceiveSettings& settings, const net::Waiter& waiter) {
  Primary primary =
      find_primary(settings.servers, {"XACK", settings.stream, settings.group, "0-0"}, waiter);
  primary.trial.require_success();
  return primary;
}

void require_durability(const SendSettings& settings, const ServerSettings& server) {
  if (!settings.needs_disk) return;
  if (const auto losses = server.losses_of_confirmed(server.has_waitaof()); !losses.empty()) {
    throw net::Unavailable(fmt::format(
        "nothing is sent, since the server could lose it: {}. To send all the same, add "
        "confirm=memory to the URL",
        fmt::join(losses, "; ")));
  }
  if (const int replicas = replicas_of(server).value_or(0); replicas > 0 && !settings.replicas) {
    throw net::Unavailable(fmt::format(
        "nothing is sent, since a replica that takes over could lack it. Add replicas={} to the "
        "URL, or replicas=0 if none ever takes over",
        replicas));
  }
}

std::string probe_sending(const SendSettings& settings, const net::Waiter& waiter) {
  Primary primary = primary_for(settings, waiter);
  const ServerSettings server(*primary.connection);
  require_stream(primary, settings, server);
  require_durability(settings, server);
  const std::optional<int> replicas = replicas_of(server);
  const int awaited = settings.replicas.value_or(0);
  if (replicas && *replicas < awaited) {
    throw net::Broken(
        fmt::format("the URL has replicas={}, and the server has {}", awaited, *replicas));
  }

  std::vector<std::string> risks =
      server.losses_of_confirmed(settings.needs_disk && server.has_waitaof());
  if (replicas > 0 && awaited == 0) {
    risks.push_back(fmt::format(
        "a replica that takes over may lack confirmed entries (add replicas={} to the URL)",
        replicas.value_or(0)));
  }
  if (settings.most_entries > 0) {
    risks.emplace_back("maxlen removes the oldest entries, whether or not they have been read");
  }
  warn_of(std::move(risks), server);
  return server["appendfsync"] == "everysec"
             ? "the login works, and a confirm waits for the disk, which takes up to a second "
               "unless you set appendfsync always"
             : "the login works, and a confirm waits for the disk";
}

std::string probe_receiving(const ReceiveSettings& settings, const net::Waiter& waiter) {
  const ServerSettings server(*primary_for(settings, waiter).connection);
  warn_of(server.losses(), server);
  return "the login works, and the server keeps its streams";
}

}  // namespace postrider::redis
