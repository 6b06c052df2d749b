#pragma once

#include <string>
#include <unordered_map>
#include <vector>

namespace postrider::tables {

/// The rows that a reader has read, and neither marked nor parked: the address of each, by its
/// name.
using RowsInHand = std::unordered_map<std::string, std::string>;

inline std::vector<std::string> names_in_hand(const RowsInHand& rows) {
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const auto& [name, address] : rows) names.push_back(name);
  return names;
}

}  // namespace postrider::tables
