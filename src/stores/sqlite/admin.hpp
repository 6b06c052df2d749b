#pragma once

#include <memory>
#include <string_view>

#include "core/store.hpp"
#include "stores/sqlite/file.hpp"

// The operators' parts of the store. `file` must outlive each.
namespace postrider::sqlite {

detail::Reports make_reports(File& file);
std::unique_ptr<detail::Operations> make_operations(File& file);
std::unique_ptr<detail::Pruning> make_pruning(File& file);

/// Records the act and commits, unless it is a dry run. Returns `changed`.
std::int64_t conclude(Connection& db, std::string_view action, const detail::Act& act,
                      std::int64_t changed);

/// `rest`, after the tables `logged`, `copies` and `unparked` for a Filter's parameters.
std::string on_messages(std::string_view rest, bool by_id);

}  // namespace postrider::sqlite
