#pragma once

#include "command.hpp"

namespace postrider::app {

Command migrate_command();
Command relay_command();
Command enqueue_command();
Command status_command();
Command dead_command();
Command config_command();

}  // namespace postrider::app
