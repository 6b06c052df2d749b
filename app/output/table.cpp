#include "output/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "words.hpp"

namespace postrider::app {
namespace {

std::string shown(const std::string& cell) {
  const std::string start = detail::to_text(cell, 100);
  return printable(start) + (start.size() < cell.size() ? "..." : "");
}

/// Columns on a terminal. fmt knows them, but tells only through the padding that it adds.
std::size_t display_width(const std::string& text) {
  const std::size_t padding = fmt::formatted_size("{:{}}", text, text.size()) - text.size();
  return text.size() - padding;
}

}  // namespace

void print_table(Table table) {
  std::vector<std::size_t> widths(table.front().size());
  for (auto& row : table) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      row[column] = shown(row[column]);
      widths[column] = std::max(widths[column], display_width(row[column]));
    }
  }
  for (const auto& row : table) {
    for (std::size_t column = 0; column + 1 < widths.size(); ++column) {
      fmt::print("{:{}}  ", row[column], widths[column]);
    }
    fmt::print("{}\n", row.back());
  }
}

}  // namespace postrider::app
