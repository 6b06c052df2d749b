#include "output/record.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <system_error>

namespace postrider::app {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const Record& record);

Json convert(const auto& plain) { return Json(plain); }

Json convert(const std::vector<Record>& records) {
  Json array = Json::array();
  for (const Record& record : records) array.push_back(convert(record));
  return array;
}

Json convert(const Record& record) {
  Json object = Json::object();
  for (const Field& field : record) {
    object[std::string(field.name)] =
        std::visit([](const auto& value) { return convert(value); }, field.value);
  }
  return object;
}

}  // namespace

std::string to_json(const Record& record) {
  return convert(record).dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Flag json_flag() { return {"--json", "", "Print JSON"}; }

void print_json(const Record& record) { fmt::print("{}\n", to_json(record)); }

void flush_output() {
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

}  // namespace postrider::app
