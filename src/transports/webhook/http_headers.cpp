#include "transports/webhook/http_headers.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/text.hpp"
#include "core/url.hpp"
#include "core/wire.hpp"

namespace postrider::webhook {
namespace {

namespace wire = detail::wire;

bool steers_http(std::string_view name) {
  static constexpr auto names = std::to_array<std::string_view>({"accept",
                                                                 "accept-encoding",
                                                                 "authorization",
                                                                 "connection",
                                                                 "content-encoding",
                                                                 "content-length",
                                                                 "content-range",
                                                                 "cookie",
                                                                 "expect",
                                                                 "forwarded",
                                                                 "host",
                                                                 "http2-settings",
                                                                 "keep-alive",
                                                                 "range",
                                                                 "te",
                                                                 "trailer",
                                                                 "transfer-encoding",
                                                                 "upgrade",
                                                                 "user-agent",
                                                                 "via",
                                                                 "x-method-override",
                                                                 "x-original-url",
                                                                 "x-real-ip",
                                                                 "x-rewrite-url"});
  static constexpr auto prefixes = std::to_array<std::string_view>(
      {"if-", "proxy-", "webhook-", "x-forwarded-", "x-http-method"});
  const std::string lower = detail::to_lower(name);
  return std::ranges::find(names, lower) != names.end() ||
         std::ranges::any_of(prefixes, [&](auto prefix) { return lower.starts_with(prefix); });
}

std::string encode_name(std::string_view name) {
  return detail::percent_encode_except(name, "!#$&'*+^`|");
}

/// HTTP takes visible ASCII and inner spaces. A `%` is encoded only where it would be decoded.
std::string encode_value(std::string_view value) {
  std::string text;
  for (std::size_t at = 0; at < value.size(); ++at) {
    const char byte = value[at];
    const bool inner_space = byte == ' ' && at > 0 && at + 1 < value.size();
    const bool ambiguous = byte == '%' && detail::percent_decode(value.substr(at, 3)).size() == 1;
    if (inner_space || (byte > ' ' && byte <= '~' && !ambiguous)) {
      text += byte;
    } else {
      text += detail::percent_encode(value.substr(at, 1));
    }
  }
  return text;
}

/// It is printable ASCII already, and tracers read it without decoding.
bool is_verbatim(std::string_view name) { return detail::to_lower(name) == wire::tracestate; }

}  // namespace

Headers to_http_headers(const Message& message) {
  Headers headers{{id_header, encode_value(message.id)}};
  for (const auto& [name, value] : wire::to_headers(message)) {
    if (name == wire::id || steers_http(name)) continue;
    headers.emplace(encode_name(name), is_verbatim(name) ? value : encode_value(value));
  }
  return headers;
}

Message from_http(const Headers& headers, std::string body) {
  Headers decoded;
  for (const auto& [name, value] : headers) {
    if (steers_http(name)) continue;
    decoded.emplace(detail::percent_decode(name),
                    is_verbatim(name) ? value : detail::percent_decode(value));
  }
  // The signature covers this id and no other.
  decoded.insert_or_assign(wire::id, detail::percent_decode(find_header(headers, id_header)));
  return wire::to_message(std::move(decoded), std::move(body));
}

std::string_view find_header(const Headers& headers, std::string_view name) {
  for (const auto& [spelled, value] : headers) {
    if (detail::to_lower(spelled) == name) return value;
  }
  return {};
}

}  // namespace postrider::webhook
