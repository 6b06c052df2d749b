#pragma once

#include <postrider/transport.hpp>

// A line of JSON for each message. Link `postrider::stdout`.
namespace postrider::standard_output {

/// A message is delivered once its whole line is written, whether or not anyone reads it.
Endpoint endpoint();

/// Writes to a duplicate of `file_descriptor`, so the caller may close its own. The reader sees the
/// end once the endpoint and its transports are gone. Throws ConfigError unless it is open.
Endpoint endpoint(int file_descriptor);

}  // namespace postrider::standard_output
