#include "stores/sqlite/file.hpp"

#include <filesystem>

namespace postrider::sqlite {
namespace {

constexpr int reader_count = 8;
constexpr int writer_count = 4;

// Absolute, since connections are made later, perhaps in another working directory.
std::string absolute_path(const std::string& path) {
  if (path.empty() || path == ":memory:" || path.starts_with("file:") ||
      path.find('\0') != std::string::npos) {
    throw ConfigError(
        "SQLite needs the path of a file, such as outbox.db. A file: URI will not do, and "
        "neither will :memory:, where each connection has an empty database of its own");
  }
  return std::filesystem::absolute(path);
}

detail::Pool<Connection> pool(const std::string& path, int size, IfMissing if_missing,
                              Duration timeout) {
  return {size, timeout, [=] { return std::make_unique<Connection>(path, if_missing, timeout); }};
}

Borrowed begin(detail::Pool<Connection>& pool, void (Connection::*how)()) {
  Borrowed connection = pool.borrow();
  (*connection.*how)();
  return connection;
}

}  // namespace

File::File(const std::string& path, const DatabaseOptions& options)
    : path_(absolute_path(path)),
      units_(pool(path_, options.pool_size, IfMissing::create, options.timeout)),
      readers_(pool(path_, reader_count, IfMissing::refuse, options.timeout)),
      writers_(pool(path_, writer_count, IfMissing::refuse, options.timeout)) {}

Borrowed File::begin_unit() { return begin(units_, &Connection::begin_write); }

Borrowed File::begin_read() { return begin(readers_, &Connection::begin_read); }

Borrowed File::begin_write() { return begin(writers_, &Connection::begin_write); }

}  // namespace postrider::sqlite
