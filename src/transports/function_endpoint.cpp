#include <postrider/transport.hpp>

#include "transports/blocking_calls.hpp"

namespace postrider {

Endpoint make_endpoint(std::string scheme,
                       std::function<Outcome(const Message&, std::stop_token)> deliver) {
  auto deliver_one = [deliver = std::move(deliver)](
                         std::span<const Parcel> one,
                         const std::stop_token& stop) -> std::vector<Outcome> {
    try {
      return {deliver(*one.front().message, stop)};
    } catch (...) {
      return {{Outcome::Kind::failed, "the endpoint's function threw an exception"}};
    }
  };
  // Enough to keep the thread busy while the lane reads, and few enough to stop soon.
  return {std::move(scheme),
          detail::on_own_thread({.deliver = std::move(deliver_one), .capacity = 8})};
}

}  // namespace postrider
