#include "message/envelopes/envelopes.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include <postrider/errors.hpp>

#include "base/enumeration.hpp"
#include "message/behind.hpp"
#include "message/route_names.hpp"
#include "message/wire.hpp"

namespace postrider {
namespace {

using detail::Wrap;

/// After this, every name that looks escaped is one that a receiver should unescape.
void escape_lookalikes(Headers& headers) {
  Headers lookalikes;
  std::erase_if(headers, [&](const auto& header) {
    if (!detail::wire::is_escaped(header.first)) return false;
    lookalikes.emplace(detail::wire::escaped(header.first), header.second);
    return true;
  });
  headers.merge(lookalikes);
}

class WrappingTransport final : public Transport {
 public:
  WrappingTransport(const Endpoint& endpoint, Wrap wrap, TransportContext context)
      : wrap_(wrap),
        context_{endpoint.scheme, context.source},
        report_(context.report),
        inner_(endpoint.open(std::move(context))) {}

  void send(std::vector<Parcel> parcels) override {
    std::vector<Parcel> wrapped;
    for (const Parcel& parcel : parcels) {
      if (parcel.follows && (wrapped.empty() || wrapped.back().ticket + 1 != parcel.ticket)) {
        report_({{parcel.ticket, detail::outcome_behind()}});
        continue;
      }
      try {
        auto message = std::make_shared<Message>(*parcel.message);
        if (!parcel.is_wrapped) escape_lookalikes(message->headers);
        wrap_(*message, context_);
        wrapped.push_back({parcel.ticket, std::move(message), parcel.attempt, true, parcel.replays,
                           parcel.follows});
      } catch (const InvalidMessage& invalid) {
        report_({{parcel.ticket, {Outcome::Kind::rejected, invalid.what()}}});
      } catch (const ConfigError& unsuitable) {
        // The message is sound, and goes by itself once the settings are mended.
        report_({{parcel.ticket, {Outcome::Kind::failed, unsuitable.what()}}});
      }
    }
    if (!wrapped.empty()) inner_->send(std::move(wrapped));
  }

  [[nodiscard]] std::size_t capacity() const override { return inner_->capacity(); }
  [[nodiscard]] std::size_t spare_capacity() const override { return inner_->spare_capacity(); }
  [[nodiscard]] std::size_t run_capacity() const override { return inner_->run_capacity(); }

 private:
  Wrap wrap_;
  detail::WrapContext context_;
  std::function<void(std::vector<Receipt>)> report_;
  std::unique_ptr<Transport> inner_;
};

Message with_empty_body(const Message& message) {
  return {.id = message.id,
          .type = message.type,
          .schema_version = message.schema_version,
          .key = message.key,
          .payload = "{}",
          .content_type = message.content_type,
          .headers = message.headers,
          .trace = message.trace,
          .occurred_at = message.occurred_at};
}

/// A route is filled from the wrapped message, whose type and headers may be others.
auto route_of_wrapped(const Endpoint& inner, Wrap wrap) -> decltype(inner.route_of) {
  const auto* const names = inner.route_of.target<detail::RouteNames>();
  const bool changes_type = wrap == detail::wrap_masstransit || wrap == detail::wrap_rebus;
  if (!inner.route_of || (names != nullptr && !names->reads_headers() && !changes_type)) {
    return inner.route_of;
  }
  return [route_of = inner.route_of, wrap, context = detail::WrapContext{inner.scheme},
          may_read_body = names == nullptr](const Message& message) {
    try {
      Message wrapped = may_read_body ? message : with_empty_body(message);
      escape_lookalikes(wrapped.headers);
      wrap(wrapped, context);
      return route_of(wrapped);
    } catch (const Error&) {
      return route_of(message);  // it is refused when it is sent
    }
  };
}

/// Null for the plain one.
Wrap wrap_of(Envelope envelope) {
  using namespace detail;
  constexpr std::array<Wrap, 8> wraps{
      nullptr,       wrap_cloudevent_binary, wrap_cloudevent_structured,
      wrap_debezium, wrap_masstransit,       wrap_cap,
      wrap_rebus,    wrap_brighter};
  return entry_for(wraps, envelope);
}

}  // namespace

Endpoint with_envelope(Endpoint endpoint, Envelope envelope) {
  const Wrap wrap = wrap_of(envelope);
  return wrap == nullptr ? std::move(endpoint) : detail::with_wrap(std::move(endpoint), wrap);
}

bool detail::wrap_in(Envelope envelope, Message& message, const WrapContext& context) {
  const Wrap wrap = wrap_of(envelope);
  if (wrap == nullptr) return false;
  escape_lookalikes(message.headers);
  wrap(message, context);
  return true;
}

Endpoint detail::with_wrap(Endpoint endpoint, Wrap wrap) {
  endpoint.open = [inner = endpoint, wrap](TransportContext context) {
    return std::make_unique<WrappingTransport>(inner, wrap, std::move(context));
  };
  endpoint.route_of = route_of_wrapped(endpoint, wrap);
  return endpoint;
}

void detail::claim_header(Message& message, const std::string& name, const std::string& value) {
  std::string& present = message.headers.emplace(name, value).first->second;
  if (present != value) message.headers.emplace(wire::escaped(name), std::exchange(present, value));
}

std::string detail::usual_topic(Envelope envelope) {
  return envelope == Envelope::debezium ? "outbox.event.{header.aggregatetype}" : "{type}";
}

std::string detail::scoped_id(std::string_view scope, std::string_view id) {
  if (id.empty() || scope.empty() || parse_uuid(id)) return std::string(id);
  return fmt::format("{}:{}", scope, id);
}

}  // namespace postrider
