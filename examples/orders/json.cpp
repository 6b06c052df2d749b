#include "json.hpp"

#include <nlohmann/json.hpp>

namespace orders::json {
namespace {

using Json = nlohmann::json;

// Only the SAX interface shows a number's text.
class Reader final : public nlohmann::json_sax<Json> {
 public:
  Fields fields;

  bool key(string_t& name) override {
    name_ = name;
    return true;
  }
  bool string(string_t& text) override { return keep(fields.strings, text); }
  bool number_float(number_float_t, const string_t& text) override {
    return keep(fields.numbers, text);
  }
  bool number_integer(number_integer_t number) override {
    return keep(fields.numbers, std::to_string(number));
  }
  bool number_unsigned(number_unsigned_t number) override {
    return keep(fields.numbers, std::to_string(number));
  }

  // Returning false ends the parse, as for anything at the top that is not an object.
  bool null() override { return depth_ > 0; }
  bool boolean(bool) override { return depth_ > 0; }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return ++depth_ > 0; }
  bool end_object() override { return depth_-- > 0; }
  bool start_array(std::size_t) override { return ++depth_ > 1; }
  bool end_array() override { return depth_-- > 0; }
  bool parse_error(std::size_t, const std::string&, const Json::exception&) override {
    return false;
  }

 private:
  bool keep(std::map<std::string, std::string>& values, const std::string& text) {
    if (depth_ == 1) values[name_] = text;
    return depth_ > 0;
  }

  int depth_ = 0;
  std::string name_;
};

std::string join(const std::vector<std::string>& items) {
  std::string joined;
  for (const std::string& item : items) joined += (joined.empty() ? "" : ",") + item;
  return joined;
}

}  // namespace

std::optional<Fields> read_object(std::string_view text) {
  Reader reader;
  if (!Json::sax_parse(text, &reader)) return std::nullopt;
  return std::move(reader.fields);
}

std::string string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string object(std::initializer_list<std::pair<std::string_view, std::string>> members) {
  std::vector<std::string> items;
  for (const auto& [name, value] : members) items.push_back(string(name) + ":" + value);
  return "{" + join(items) + "}";
}

std::string array(const std::vector<std::string>& items) { return "[" + join(items) + "]"; }

}  // namespace orders::json
