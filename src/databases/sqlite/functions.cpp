#include "databases/sqlite/functions.hpp"

#include <sqlite3.h>

#include <array>
#include <cstdint>
#include <exception>
#include <new>
#include <string>

#include <postrider/message.hpp>
#include "base/digest.hpp"
#include "databases/sqlite/failure.hpp"
#include "message/types.hpp"

namespace postrider::sqlite {
namespace {

using Function = void (*)(sqlite3_context*, sqlite3_value**);

std::string_view text_of(sqlite3_value* value) {
  const auto* const text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
}

void time_ahead(sqlite3_context* context, sqlite3_value** arguments) {
  const Time now = std::chrono::floor<Duration>(current_time());  // as precise as SQL's 'now'
  const std::string time = format_time(now + Duration(sqlite3_value_int64(arguments[0])));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
  sqlite3_result_text(context, time.c_str(), -1, SQLITE_TRANSIENT);
}

void lane(sqlite3_context* context, sqlite3_value** arguments) {
  const std::int64_t lanes = sqlite3_value_int64(arguments[2]);
  if (lanes <= 1) return sqlite3_result_int(context, 0);
  std::int64_t number = sqlite3_value_int64(arguments[1]);
  if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
    number = detail::ShortSha256()(text_of(arguments[0]));
  sqlite3_result_int64(context, number % lanes);
}

void matches(sqlite3_context* context, sqlite3_value** arguments) {
  const std::array patterns{std::string(text_of(arguments[0]))};
  sqlite3_result_int(context, detail::wants_type(patterns, text_of(arguments[1])) ? 1 : 0);
}

template <Function function>
void add(sqlite3* handle, const char* name, int arity) {
  const auto call = [](sqlite3_context* context, int, sqlite3_value** arguments) {
    try {
      function(context, arguments);
    } catch (const std::bad_alloc&) {
      sqlite3_result_error_nomem(context);
    } catch (const std::exception& error) {
      sqlite3_result_error(context, error.what(), -1);
    }
  };
  if (sqlite3_create_function(handle, name, arity, SQLITE_UTF8 | SQLITE_DIRECTONLY, nullptr, call,
                              nullptr, nullptr) != SQLITE_OK) {
    throw_failure(handle);
  }
}

}  // namespace

void add_functions(sqlite3* handle) {
  add<time_ahead>(handle, "postrider_now", 1);
  add<lane>(handle, "postrider_lane", 3);
  add<matches>(handle, "postrider_matches", 2);
}

}  // namespace postrider::sqlite
