#pragma once

#include <memory>

#include "databases/log.hpp"
#include "sources/log/log_limits.hpp"
#include "sources/log/sharing/shared_reads.hpp"
#include "sources/source.hpp"

namespace postrider::detail {

/// `log` must outlive it. It shares its reads with the other readers that have `shared`.
std::unique_ptr<SourceReader> open_log_reader(
    Log& log, const Acquired& acquired, const LogLimits& limits,
    std::shared_ptr<SharedReads> shared = std::make_shared<SharedReads>());

}  // namespace postrider::detail
