#pragma once

#include <functional>
#include <vector>

#include <postrider/relay.hpp>

#include "command.hpp"

namespace postrider::app {

/// Runs `work` on each source in turn. One that fails is reported, under its name if there are
/// several, and the rest go on. Returns the worst outcome.
Exit for_each_source(const std::vector<Source>& sources,
                     const std::function<void(const Source&)>& work);

}  // namespace postrider::app
