#pragma once

#include <string>

#include "actions/actions.hpp"
#include "config/config.hpp"
#include "http/server.hpp"

namespace postrider::app {

/// Serves the page and its API for as long as it lives. If the configuration has no token, it makes
/// one, and prints a link with it on standard output.
class Dashboard {
 public:
  Dashboard(Sources sources, const DashboardConfig& config);

 private:
  [[nodiscard]] http::Response answer(const http::Request& request) const;

  Sources sources_;
  DashboardConfig config_;
  http::Server server_;
};

}  // namespace postrider::app
