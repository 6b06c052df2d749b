#pragma once

#include <postrider/relay.hpp>

#include "http/server.hpp"

namespace postrider::app {

/// Answers /livez, /readyz and /health. `relay` is null while it starts.
http::Response answer_probe(const http::Request& request, const Relay* relay);

}  // namespace postrider::app
