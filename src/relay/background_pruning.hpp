#pragma once

#include <atomic>
#include <stop_token>

#include <postrider/relay.hpp>

#include "relay/doorbell_watch.hpp"

namespace postrider::detail {

/// Prunes a source now and then until `stop`, from when it is `prepared`. Failures are logged.
void keep_pruning(const Source& source, const std::atomic<bool>& prepared, const Traffic& traffic,
                  const std::stop_token& stop);

}  // namespace postrider::detail
