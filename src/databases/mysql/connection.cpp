#include "databases/mysql/connection.hpp"

#include <fmt/core.h>
#include <mysql.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <new>
#include <span>

#include "base/enumeration.hpp"
#include "base/integer.hpp"
#include "databases/mysql/sql_text.hpp"

namespace postrider::mysql {
namespace {

constexpr unsigned binary_charset = 63;

bool is_write(std::string_view sql) {
  const std::string words = first_words(sql);
  return std::ranges::any_of(std::array{"insert ", "update ", "delete ", "replace ", "create ",
                                        "alter ", "drop ", "grant "},
                             [&](const char* start) { return words.starts_with(start); });
}

Value value_of(const MYSQL_FIELD& field, const char* data, std::size_t size) {
  if (data == nullptr) return {};
  const std::string_view text(data, size);
  switch (field.type) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
      if (const auto number = detail::parse_integer<std::int64_t>(text)) return *number;
      return text;
    case MYSQL_TYPE_FLOAT:
    case MYSQL_TYPE_DOUBLE:
      return Value(text).real();
    case MYSQL_TYPE_TINY_BLOB:
    case MYSQL_TYPE_MEDIUM_BLOB:
    case MYSQL_TYPE_LONG_BLOB:
    case MYSQL_TYPE_BLOB:
    case MYSQL_TYPE_VAR_STRING:
    case MYSQL_TYPE_STRING:
      if (field.charsetnr == binary_charset) return Blob{std::string(text)};
      return text;
    default:
      return text;
  }
}

Result read_rows(MYSQL_RES* rows, std::size_t& largest_cell) {
  Result result;
  const std::span fields(mysql_fetch_fields(rows), mysql_num_fields(rows));
  for (const MYSQL_FIELD& field : fields) result.columns.emplace_back(field.name);
  while (const char* const* const cells = mysql_fetch_row(rows)) {
    const unsigned long* const sizes = mysql_fetch_lengths(rows);
    Row& row = result.rows.emplace_back();
    row.reserve(fields.size());
    for (std::size_t at = 0; at < fields.size(); ++at) {
      row.push_back(value_of(fields[at], cells[at], sizes[at]));
      largest_cell = std::max<std::size_t>(largest_cell, sizes[at]);
    }
  }
  return result;
}

unsigned status_of(MYSQL* handle) {
  unsigned status = 0;
  mariadb_get_infov(handle, MARIADB_CONNECTION_SERVER_STATUS, &status);
  return status;
}

}  // namespace

void Connection::Close::operator()(MYSQL* handle) const { mysql_close(handle); }

Connection::Connection(const Settings& settings, Purpose purpose) : purpose_(purpose) {
  open(settings);
  set_up(settings.options.timeout);
}

void Connection::open(const Settings& settings) {
  static std::once_flag started;
  std::call_once(started, [] { mysql_library_init(0, nullptr, nullptr); });
  handle_.reset(mysql_init(nullptr));
  MYSQL* const handle = handle_.get();
  if (handle == nullptr) throw std::bad_alloc();
  const auto set = [&](mysql_option option, auto value) { mysql_optionsv(handle, option, &value); };
  const auto set_text = [&](mysql_option option, const std::string& text) {
    if (!text.empty()) mysql_optionsv(handle, option, text.c_str());
  };
  // The server's own timeout, which spares the connection, goes first.
  const unsigned patience = whole_seconds(settings.options.timeout) + 1;
  set(MYSQL_OPT_CONNECT_TIMEOUT, whole_seconds(settings.options.connect_timeout));
  set(MYSQL_OPT_READ_TIMEOUT, patience);
  set(MYSQL_OPT_WRITE_TIMEOUT, patience);
  set(MYSQL_OPT_LOCAL_INFILE, 0U);
  set(MYSQL_OPT_PROTOCOL,
      unsigned{settings.socket.empty() ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET});
  set_text(MYSQL_SET_CHARSET_NAME, "utf8mb4");
  set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT,
      settings.encryption == Encryption::verified ? my_bool{1} : my_bool{0});
  if (settings.encryption != Encryption::none) {
    set(MYSQL_OPT_SSL_ENFORCE, my_bool{1});
    set_text(MYSQL_OPT_SSL_CA, settings.tls.cacert);
    set_text(MYSQL_OPT_SSL_CERT, settings.tls.cert);
    set_text(MYSQL_OPT_SSL_KEY, settings.tls.key);
  }
  if (mysql_real_connect(handle, settings.address.host.c_str(), settings.user.c_str(),
                         settings.password.c_str(), settings.database.c_str(),
                         static_cast<unsigned>(settings.address.port.value()),
                         settings.socket.empty() ? nullptr : settings.socket.c_str(),
                         CLIENT_FOUND_ROWS) == nullptr) {
    throw TransientError(fmt::format("cannot connect to MySQL: {}", mysql_error(handle)),
                         std::to_string(mysql_errno(handle)));
  }
  // Unless it is to check a certificate, the library goes on without TLS.
  if (settings.encryption == Encryption::required && mysql_get_ssl_cipher(handle) == nullptr) {
    throw TransientError("cannot connect to MySQL: the URL requires TLS, which the server lacks",
                         "2026");
  }
  if (mysql_get_server_version(handle) < (is_mariadb() ? 100600U : 80023U)) {
    throw ConfigError("Postrider needs MySQL 8.0.23 or MariaDB 10.6, or later");
  }
}

Result Connection::run(std::string_view sql, std::span<const Value> parameters, Author author) {
  return send(bound(sql, parameters, false), author);
}

Result Connection::run_file(std::string_view sql, std::span<const Value> parameters) {
  return detail::run_each(sql, parameters, [this](std::string_view statement, auto used) {
    return send(bound(statement, used, true), Author::postrider);
  });
}

void Connection::begin(Isolation isolation) {
  constexpr std::array levels{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"};
  if (isolation != isolation_) {
    run(fmt::format("SET SESSION TRANSACTION ISOLATION LEVEL {}",
                    detail::entry_for(levels, isolation)));
    isolation_ = isolation;
  }
  may_write_ = false;
  run("START TRANSACTION");
}

bool Connection::in_transaction() const {
  return (status_of(handle_.get()) & SERVER_STATUS_IN_TRANS) != 0;
}

bool Connection::is_mariadb() const { return mariadb_connection(handle_.get()) != 0; }

bool Connection::reusable() noexcept {
  try {
    if (!lost_ && in_transaction()) run("ROLLBACK");
  } catch (...) {
    lost_ = true;
  }
  if (lost_ || (idle_limit_ && std::chrono::steady_clock::now() > used_at_ + *idle_limit_ / 2))
    return false;
  // An idle server sends nothing but its farewell.
  pollfd socket{.fd = mysql_get_socket(handle_.get()), .events = POLLIN, .revents = 0};
  return poll(&socket, 1, 0) == 0;
}

std::string Connection::bound(std::string_view sql, std::span<const Value> parameters,
                              bool exact) const {
  const auto escape = [this](std::string_view bytes) {
    std::string escaped(2 * bytes.size() + 1, '\0');
    escaped.resize(
        mysql_real_escape_string(handle_.get(), escaped.data(), bytes.data(), bytes.size()));
    return escaped;
  };
  return mysql::bind(
      sql, parameters,
      {escape, (status_of(handle_.get()) & SERVER_STATUS_NO_BACKSLASH_ESCAPES) == 0, exact});
}

Result Connection::send(const std::string& sql, Author author) {
  if (lost_) throw TransientError("the MySQL connection is lost", "2006");
  // The server would just close the connection, which would look like an outage.
  if (sql.size() + 2 > most_bytes_) {
    throw DatabaseError(
        fmt::format(
            "the statement has {} bytes; raise the server's max_allowed_packet, which is {}",
            sql.size(), most_bytes_),
        "1153");
  }
  const bool is_ours = purpose_ == Purpose::statements || author == Author::postrider;
  if (is_ours && !(may_write_ && in_transaction()) && is_write(sql)) require_writable();
  MYSQL* const handle = handle_.get();
  if (mysql_real_query(handle, sql.data(), sql.size()) != 0) fail(author);
  Result result;
  // A CALL has several results, of which the first counts.
  for (bool is_first = true, more = true; more; is_first = false) {
    const std::unique_ptr<MYSQL_RES, decltype(&mysql_free_result)> rows(mysql_use_result(handle),
                                                                        mysql_free_result);
    if (rows) {
      std::size_t largest_cell = 0;
      Result read = read_rows(rows.get(), largest_cell);
      note_transfer(largest_cell);
      if (is_first) result = std::move(read);
    }
    if (mysql_errno(handle) != 0) fail(author);
    if (!rows && is_first)
      result.rows_changed = static_cast<std::int64_t>(mysql_affected_rows(handle));
    more = mysql_more_results(handle) != 0;
    if (more && mysql_next_result(handle) > 0) fail(author);
  }
  used_at_ = std::chrono::steady_clock::now();
  return result;
}

void Connection::fail(Author author) {
  const unsigned code = mysql_errno(handle_.get());
  lost_ = ends_connection(code);
  throw_failure(code, mysql_error(handle_.get()), author);
}

}  // namespace postrider::mysql
