#pragma once

#include <memory>

#include <postrider/telemetry.hpp>

#include "telemetry/otlp/exporter.hpp"

namespace postrider::otlp {

/// Makes ids, samples, and hands the sampled spans to `exporter` as they end.
Tracer tracer_for(std::shared_ptr<Exporter> exporter);

}  // namespace postrider::otlp
