#pragma once

#include <postrider/message.hpp>

struct sqlite3;

namespace postrider::sqlite {

/// The database's clock, which is this machine's. Like SQL's 'now', it counts milliseconds.
Time now();

/// Adds the functions that our statements use. The schema uses none of them.
///
///     postrider_now(milliseconds)       the stored spelling of the time that far ahead
///     postrider_lane(key, seq, lanes)   the lane of a message
///     postrider_matches(pattern, type)  whether a destination's pattern matches
void add_functions(sqlite3* handle);

}  // namespace postrider::sqlite
