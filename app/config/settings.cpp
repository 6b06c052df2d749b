#include "config/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <type_traits>

#include <postrider/errors.hpp>

#include "base/duration.hpp"
#include "base/text.hpp"
#include "config/webhook_headers.hpp"
#include "relay/memory_budget.hpp"

namespace postrider::app {
namespace {

using namespace std::chrono_literals;

Flag flag_for(std::string key, std::string value, std::string help) {
  std::ranges::replace(key, '_', '-');
  return {"--" + key, std::move(value), std::move(help)};
}

std::string with_default(std::string_view help, std::string_view value) {
  return fmt::format("{} (default: {})", help, value);
}

/// A count or a duration. The library checks its range, and supplies its default.
template <class Value, class Base>
Setting<DestinationConfig> number(const std::string& key, Value Base::* member,
                                  std::string_view help) {
  const Value standard = Base().*member;
  if constexpr (std::is_same_v<Value, Duration>) {
    return {key, flag_for(key, "DURATION", with_default(help, detail::format_duration(standard))),
            [member](DestinationConfig& to, const Input& input) { to.*member = input.duration(); }};
  } else {
    return {key, flag_for(key, "N", with_default(help, std::to_string(standard))),
            [member](DestinationConfig& to, const Input& input) {
              to.*member = static_cast<Value>(input.count());
            }};
  }
}

/// A duration of at most an hour, whose range no library checks.
template <class Target, class Base>
Setting<Target> wait(const std::string& key, const std::string& flag, Duration Base::* member,
                     Duration least, std::string_view help) {
  return {key,
          {flag, "DURATION", with_default(help, detail::format_duration(Base().*member))},
          [member, least](Target& to, const Input& input) {
            to.*member = input.duration();
            if (to.*member < least || to.*member > 1h) {
              input.refuse(fmt::format("must be from {} to 1h", detail::format_duration(least)));
            }
          }};
}

template <class Target>
void set_listen(Target& to, const Input& input) {
  const std::string text = input.text();
  try {
    to.listen = detail::Address::parse(text);
  } catch (const ConfigError&) {
    to.listen = detail::Address();
  }
  if (to.listen->host.empty() || !to.listen->port) {
    input.refuse("must be HOST:PORT, such as 127.0.0.1:9464 or [::1]:9464");
  }
}

Setting<SourceConfig> kept_for(const std::string& key, std::optional<Duration> Retention::* member,
                               const std::string& help) {
  return {key, flag_for(key, "DURATION", help), [member](SourceConfig& to, const Input& input) {
            const bool forever = detail::to_lower(input.text()) == "forever";
            to.retention.*member =
                forever ? Retention::forever : std::min(input.duration(), Retention::forever);
          }};
}

}  // namespace

Settings<SourceConfig> source_settings() {
  using To = SourceConfig;
  return {
      secret<To>("url",
                 {"--db", "URL", "postgresql://, mysql:// or sqlite:PATH (or set POSTRIDER_DB)"},
                 &To::url, &Input::text),
      secret<To>("url_file", {"--db-file", "FILE", "A file that holds the database's URL"},
                 &To::url, &Input::file_text),
      wait<To>("timeout", "--db-timeout", &To::timeout, 1ms, "Longest wait for a statement"),
      wait<To>("connect_timeout", "--db-connect-timeout", &To::connect_timeout, 1ms,
               "Longest wait for a connection"),
      {"max_connections",
       {"--db-max-connections", "N",
        with_default("Most connections to its server", "a third of its limit")},
       [](To& to, const Input& input) { to.max_connections = input.count(); }},
  };
}

Settings<SourceConfig> state_settings() {
  using To = SourceConfig;
  return {
      secret<To>("state",
                 {"--state-db", "URL", "Keeps a table's or broker's state (or POSTRIDER_STATE_DB)"},
                 &To::state, &Input::text),
      secret<To>("state_file", {"--state-db-file", "FILE", "A file that holds that URL"},
                 &To::state, &Input::file_text),
  };
}

Settings<SourceConfig> retention_settings() {
  return {
      kept_for("retention", &Retention::messages,
               "How long delivered messages are kept (at first 7d)"),
      kept_for("inbox_retention", &Retention::inbox, "How long the inbox keeps ids (at first 30d)"),
      kept_for("audit_retention", &Retention::audit,
               "How long changes stay on record (at first 365d)"),
      {"archive", archive_flag(), [](SourceConfig& to, const Input& input) {
         to.retention.archive = detail::to_lower(input.text()) == "off" ? "" : input.text();
       }}};
}

Settings<DashboardConfig> dashboard_settings(DashboardHost host) {
  using To = DashboardConfig;
  const bool in_relay = host == DashboardHost::relay;
  const std::string prefix = in_relay ? "--dashboard-" : "--";
  return {
      {"listen",
       in_relay ? Flag{"--dashboard", "HOST:PORT", "Serve the dashboard"}
                : Flag{"--listen", "HOST:PORT", "Where to serve it (default: 127.0.0.1:9465)"},
       set_listen<To>},
      secret<To>("token", {}, &To::token, &Input::text),
      secret<To>(
          "token_file",
          {prefix + "token-file", "FILE", "Holds its token (or set POSTRIDER_DASHBOARD_TOKEN)"},
          &To::token, &Input::file_text),
      {"read_only",
       {prefix + "read-only", "", "Refuse every change"},
       [](To& to, const Input& input) { to.read_only = input.truth(); }},
      {"hosts",
       {prefix + "hosts", "NAME,...", "Host names that it is reached under, as behind a proxy",
        true},
       [](To& to, const Input& input) { to.hosts = input.list(); }},
  };
}

Settings<DestinationConfig> destination_settings() {
  using To = DestinationConfig;
  return {
      secret<To>(
          "url",
          {"--to", "URL", "A broker, a database, http[s]:// or stdout: (or set POSTRIDER_TO)"},
          &To::url, &Input::text),
      secret<To>("url_file", {"--to-file", "FILE", "A file that holds the destination's URL"},
                 &To::url, &Input::file_text),
      {"",
       {"--name", "NAME", with_default("The name it is recorded under", To().name)},
       [](To& to, const Input& input) { to.name = input.text(); }},
      {"known_as",
       {"--known-as", "NAME", "Recorded for its hosts, if relays reach it under different names"},
       [](To& to, const Input& input) { to.known_as = input.text(); }},
      {"sources", {.repeatable = true}, [](To& to, const Input& input) { to.sources = input; }},
      {"types",
       {"--types", "TYPE,...", "Types to deliver; * matches any text (default: all)", true},
       [](To& to, const Input& input) { to.types = input.list(); }},
      {"envelope",
       {"--envelope", "NAME",
        "The form that the consumers read, such as cloudevents (default: plain)"},
       [](To& to, const Input& input) {
         to.envelope =
             input.choice<Envelope>({"plain", "cloudevents", "cloudevents-structured", "debezium",
                                     "masstransit", "cap", "rebus", "brighter"});
       }},
      number("lanes", &To::lanes, "Shares of the keys, to spread over relays"),
      {"start",
       {"--start", "oldest|now", "Where a new destination begins, if it joins others"},
       [](To& to, const Input& input) { to.start = input.choice<Start>({"oldest", "now"}); }},
      number("max_attempts", &To::max_attempts, "Failures until a message is dead"),
      number("min_backoff", &To::min_backoff, "Wait after the first failure"),
      number("max_backoff", &To::max_backoff, "Longest wait between attempts"),
      {"on_dead",
       {"--on-dead", "hold|continue", "Whether a dead message holds up its key (default: hold)"},
       [](To& to, const Input& input) { to.on_dead = input.choice<OnDead>({"hold", "continue"}); }},
      {"unroutable",
       {"--unroutable", "retry|drop", "For a message that no queue takes (default: retry)"},
       [](To& to, const Input& input) {
         to.unroutable = input.choice<Unroutable>({"retry", "drop"});
       }},
      number("unroutable_grace", &To::unroutable_grace, "Wait for a taker before its key goes on"),
      number("lease", &To::lease, "Time until a dead relay's lanes move"),
      number("poll_interval", &To::poll_interval, "Wait between reads of a quiet outbox"),
      number("send_timeout", &To::send_timeout, "Longest wait for an answer"),
      number("batch_size", &To::batch_size, "Rows in one read"),
      number("window", &To::window, "Messages in a lane's memory"),
      {"window_bytes",
       {"--window-bytes", "SIZE",
        with_default("Bytes in a lane's memory", fmt::format("{}MiB", To().window_bytes >> 20U))},
       [](To& to, const Input& input) { to.window_bytes = input.bytes(); }},
      // It has no flag, because every user of a machine can read a command line.
      secret<To>("webhook_secret", {}, &To::secret, &Input::lines),
      secret<To>("webhook_secret_file",
                 {"--webhook-secret-file", "FILE",
                  "Holds the signing secrets (or set POSTRIDER_WEBHOOK_SECRET)"},
                 &To::secret, &Input::file_lines),
      {"webhook_headers",
       {},
       [](To& to, const Input& input) { add_header_pairs(to.headers, input); }},
      {"webhook_headers_file",
       {"--webhook-headers-file", "FILE", "Holds fixed headers (or set POSTRIDER_WEBHOOK_HEADERS)"},
       [](To& to, const Input& input) { add_header_lines(to.headers, input.file_lines(), input); }},
      number("webhook_timeout", &To::timeout, "Longest time for one request"),
      number("webhook_concurrency", &To::concurrency, "Requests in flight for a lane"),
      {"webhook_ca_file",
       {"--webhook-ca-file", "FILE", "PEM certificates to trust instead of the system's"},
       [](To& to, const Input& input) { to.ca_file = input.text(); }},
  };
}

Settings<RelayConfig> relay_settings() {
  return {
      {"listen",
       {"--listen", "HOST:PORT", "Serve /livez, /readyz, /health and /metrics"},
       set_listen<RelayConfig>},
      wait<RelayConfig>("shutdown_grace", "--shutdown-grace", &RelayConfig::shutdown_grace, 0ms,
                        "Wait for answers when stopping"),
      {"max_memory",
       {"--max-memory", "SIZE",
        with_default("Memory for the messages of all lanes",
                     fmt::format("{}MiB", RelayOptions().max_memory >> 20U))},
       [](RelayConfig& to, const Input& input) {
         to.max_memory = input.bytes();
         if (to.max_memory < detail::MemoryBudget::least_total)
           input.refuse("must be at least 16MiB");
       }},
  };
}

}  // namespace postrider::app
