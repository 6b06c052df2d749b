#pragma once

#include <string_view>

#include "command.hpp"

namespace postrider::app {

Flags logging_flags();

/// Sends the process's log to standard error, as the flags ask. Call it before any thread starts.
void set_up_logging(const Arguments& arguments);

/// Says why a command fails: in a plain line, or in a record where the log is JSON.
void report_failure(std::string_view reason);

}  // namespace postrider::app
