#include <fmt/core.h>
#include <malloc.h>

#include <atomic>
#include <csignal>
#include <optional>

#include <postrider/errors.hpp>
#include <postrider/otlp.hpp>

#include "base/log.hpp"
#include "base/transformed.hpp"
#include "commands/commands.hpp"
#include "commands/operating.hpp"
#include "config/sources.hpp"
#include "dashboard/dashboard.hpp"
#include "health.hpp"
#include "http/server.hpp"
#include "net/file_share.hpp"
#include "reload/reloadable_relay.hpp"
#include "reload/reloader.hpp"
#include "stop_signal.hpp"
#include "words.hpp"

namespace postrider::app {
namespace {

void require_no_dead(const Source& source) {
  std::int64_t dead = 0;
  for (const Destination& destination : source.destinations) {
    dead += reports_of(source).count_dead({.destination = destination.name});
  }
  if (dead > 0) throw Error(counted(dead, "dead letter") + "; see: postrider dead list");
}

void require_free_output(const Sources& sources) {
  for (const Source& source : sources) {
    for (const Destination& destination : source.destinations) {
      if (destination.endpoint.scheme != "stdout") continue;
      throw ConfigError(
          "standard output is a destination, so the dashboard cannot print its link "
          "there; set POSTRIDER_DASHBOARD_TOKEN");
    }
  }
}

void require_an_end(const Sources& sources) {
  for (const Source& source : sources) {
    if (!admin_of(source).identity().is_broker()) continue;
    throw ConfigError(
        "--until-idle cannot be used with a broker as a source, which never says that it has sent "
        "all. Stop the relay with SIGTERM, and the rest stays in the broker");
  }
}

/// By itself, glibc soon keeps freed payloads for later, apart for each of many threads.
void return_large_blocks() {
#ifdef __GLIBC__
  constexpr int mebibyte = 1024 * 1024;
  mallopt(M_MMAP_THRESHOLD, mebibyte);      // NOLINT(concurrency-mt-unsafe): there is one thread
  mallopt(M_TRIM_THRESHOLD, 8 * mebibyte);  // NOLINT(concurrency-mt-unsafe)
#endif
}

Exit run_relay(const Arguments& arguments) {
  arguments.require_with("--fail-on-dead", "--until-idle");
  return_large_blocks();
  const bool until_idle = arguments.has("--until-idle");
  if (!until_idle) keep_hangups();
  LoadedConfig loaded;
  const LoadConfig load = [&] { return load_delivery_config(arguments); };
  load_recording(loaded, load, {});
  assign_receivers(loaded.config, {});
  const Config config = loaded.config;
  const std::stop_token stop = stop_on_signal(config.relay.shutdown_grace);
  std::signal(SIGPIPE, SIG_IGN);  // a log reader that goes away must not end delivery
  net::allow_more_open_files();
  const OtlpTracing tracing("postrider");
  std::vector<detail::ConfiguredSource> configured = open_configured(config, arguments);
  Sources sources = detail::transformed(configured, &detail::ConfiguredSource::source);

  if (until_idle) require_an_end(sources);

  std::optional<Dashboard> dashboard;
  if (config.dashboard.listen) {
    if (config.dashboard.token.empty()) require_free_output(sources);
    // With connections of its own, a slow search cannot keep a lane waiting.
    dashboard.emplace(open_sources(config, arguments), config.dashboard);
  }

  // Probes are answered from before the relay starts, which a silent database can hold up.
  const PrometheusMetrics metrics;
  RelayOptions options = config.relay;
  std::optional<detail::RunningRelay> relay;
  std::atomic<const detail::RunningRelay*> started = nullptr;
  std::optional<http::Server> server;
  if (config.relay.listen) {
    options.meter = metrics.meter();
    server.emplace(*config.relay.listen, [&](const http::Request& request) {
      return answer_probe(request, started, metrics);
    });
    const detail::Address bound{config.relay.listen->host, server->port()};
    detail::log({LogLevel::info, "listening", {{"address", bound.text()}}});
  }
  started = &relay.emplace(std::move(configured), options);
  detail::log({LogLevel::info, "relay started", {{"version", POSTRIDER_VERSION}}});

  bool done = true;
  if (until_idle) {
    done = relay->wait_until_idle(stop);
  } else {
    sources.clear();  // or one that a reload replaces would keep its connections
    // The lanes need not wait for a reload that is under way.
    const std::stop_callback on_stop(stop, [&] { relay->ask_to_stop(); });
    ReloadableRelay running(*relay, arguments, options.meter, dashboard ? &*dashboard : nullptr);
    Reloader(running, load, std::move(loaded)).run(stop);
  }
  relay->stop();
  detail::log(
      {LogLevel::info, "relay stopped", {{"delivered", std::to_string(relay->delivered())}}});
  // A script takes status 0 from --until-idle to mean that the outbox is drained.
  if (!done) throw Error("a signal stopped the relay before it was idle");
  return arguments.has("--fail-on-dead") ? for_each_source(sources, require_no_dead) : Exit::done;
}

}  // namespace

Command relay_command() {
  const Flags flags{{"--until-idle", "", "Exit once all that is committed is delivered or parked"},
                    {"--fail-on-dead", "", "With --until-idle: fail if there are dead letters"}};
  return {.name = "relay",
          .summary = "Deliver committed messages until SIGTERM or SIGINT; SIGHUP reloads",
          .examples = {"postrider relay --db postgresql://localhost/shop --to amqp://localhost",
                       "postrider relay --db sqlite:shop.db --to stdout: --until-idle",
                       "postrider relay --from amqp://localhost --name billing --state-db "
                       "sqlite:state.db --to http://localhost:8080/events",
                       "postrider relay --config postrider.toml --listen 127.0.0.1:9464"},
          .flags = flags + database_flags() + delivery_flags(),
          .run = run_relay};
}

}  // namespace postrider::app
