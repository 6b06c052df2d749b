#pragma once

#include <sqlite3.h>

#include <memory>
#include <stdexcept>
#include <string>

namespace postrider::test {

/// An application's own connection: none of our functions, and no trust in the schema.
class RawConnection {
 public:
  explicit RawConnection(const std::string& path) {
    sqlite3* opened = nullptr;
    sqlite3_open(path.c_str(), &opened);
    handle_.reset(opened);
    sqlite3_busy_timeout(opened, 30'000);
    run("PRAGMA trusted_schema = OFF");
  }

  [[nodiscard]] sqlite3* get() const { return handle_.get(); }

  /// Returns the first cell of the last row, if there is one.
  std::string run(const std::string& sql) const {
    std::string cell;
    const auto keep = [](void* kept, int, char** cells, char**) {
      *static_cast<std::string*>(kept) = cells[0] == nullptr ? "NULL" : cells[0];
      return 0;
    };
    if (sqlite3_exec(get(), sql.c_str(), keep, &cell, nullptr) != SQLITE_OK) {
      throw std::runtime_error(sqlite3_errmsg(get()));
    }
    return cell;
  }

 private:
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

}  // namespace postrider::test
