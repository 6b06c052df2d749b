#pragma once

#include <string>
#include <vector>

namespace postrider::app {

/// The first row holds the headings, and all rows are of one length.
using Table = std::vector<std::vector<std::string>>;

/// Prints aligned columns, with each cell escaped and cut to 100 characters.
void print_table(Table table);

}  // namespace postrider::app
