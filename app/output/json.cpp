#include "output/json.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace postrider::app {

Json or_null(const std::optional<Time>& time) { return time ? Json(format_time(*time)) : Json(); }

std::string to_line(const Json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Flag json_flag() { return {"--json", "", "Print JSON"}; }

void print_json(const Json& json) { fmt::print("{}\n", to_line(json)); }

void flush_output() {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace postrider::app
