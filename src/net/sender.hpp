#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include <postrider/transport.hpp>

#include "message/route_names.hpp"
#include "net/pending.hpp"
#include "net/waiter.hpp"

namespace postrider::net {

/// It outlives each Sender. The waiter wakes for more parcels, and is stopped at the end.
struct SenderContext : TransportContext {
  Waiter waiter{};
};

/// For a broker that drops a repeated id: the same for each retry, and another for a replay.
std::string deduplication_id(const Parcel& parcel, const TransportContext& context);

/// One connection that sends, used by one thread. An exception from it ends the connection, and
/// makes an outage of all that is unanswered.
class Sender {
 public:
  Sender() = default;
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  virtual ~Sender() = default;

  /// Passes on the broker's answers and sends what may go, without waiting for either.
  virtual void exchange(Pending& pending) = 0;

  /// Until there may be more to exchange, or the waiter wakes. The answers so far are reported
  /// before this call.
  virtual void wait() = 0;
};

struct Sending {
  std::string scheme{};
  std::string broker{};  ///< its name and address, for reasons
  std::size_t capacity = 0;
  std::size_t spare_capacity = 0;
  std::size_t run_capacity = 0;
  /// Each parcel in flight has a connection, and as many as `capacity` may be idle besides.
  bool opens_files = false;
  /// Returns once the broker has taken the login.
  std::function<std::unique_ptr<Sender>(const SenderContext&)> connect{};
  std::function<std::string(const Waiter&)> probe{};
  std::string address{};  ///< these two are the Endpoint's
  std::string route{};
  detail::RouteNames routes = detail::RouteNames();
};

/// A `connect` that makes a `Kind` of Sender from these settings and its context.
template <class Kind, class Settings>
auto connect_as(const Settings& settings) {
  return [=](const SenderContext& context) { return std::make_unique<Kind>(settings, context); };
}

/// It connects when it has something to send.
std::unique_ptr<Transport> make_transport(const Sending& sending, TransportContext context);

/// An endpoint with such transports.
Endpoint make_endpoint(const Sending& sending);

}  // namespace postrider::net
