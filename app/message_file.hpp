#pragma once

#include <iosfwd>
#include <string>

#include <postrider/database.hpp>

namespace postrider::app {

/// Enqueues each line of JSON in `input`, all or none, and then prints their ids in order. It holds
/// one line in memory at a time. Errors start with `name` and the line's number.
void enqueue_message_file(const Database& database, std::istream& input, const std::string& name);

}  // namespace postrider::app
