#pragma once

#include <postrider/prometheus.hpp>
#include <postrider/relay.hpp>

#include "http/server.hpp"

namespace postrider::app {

/// Answers /livez, /readyz, /health and /metrics. `relay` is null while it starts.
http::Response answer_probe(const http::Request& request, const Relay* relay,
                            const PrometheusMetrics& metrics);

}  // namespace postrider::app
