#pragma once

#include <vector>

#include <postrider/relay.hpp>

#include "command.hpp"
#include "core/admin_store.hpp"

namespace postrider::app {

/// The ids and the filters, which all narrow a choice of dead letters.
Flags dead_filter_flags();

struct DeadSelection {
  std::vector<Source> sources;
  detail::DeadFilter filter;
};

/// Throws for an id that is no dead letter or a destination that is not on record, so that a typing
/// error does not pass for success.
DeadSelection select_dead(const Arguments& arguments);

}  // namespace postrider::app
