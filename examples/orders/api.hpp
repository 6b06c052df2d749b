#pragma once

#include <string>

#include <postrider/database.hpp>

#include "http.hpp"

namespace orders {

struct Api {
  postrider::Database database;
  std::string outbox_prefix;  ///< what the names of Postrider's tables start with in `database`
  bool development = false;

  void create_tables() const;
  [[nodiscard]] http::Response handle(const http::Request& request) const;
};

}  // namespace orders
