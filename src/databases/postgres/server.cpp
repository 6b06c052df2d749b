#include "databases/postgres/server.hpp"

#include <chrono>
#include <utility>

#include "databases/store.hpp"
#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

constexpr int most_calls_at_once = 8;

}  // namespace

Server::Server(const std::string& url, const DatabaseOptions& options)
    : target_(Target::parse(url)),
      options_(options),
      pool_(target_.address, most_calls_at_once, options, [this] { return connect(); }) {
  detail::validate(options);
}

std::unique_ptr<Connection> Server::connect(Connection::Purpose purpose) const {
  return std::make_unique<Connection>(target_, options_, purpose);
}

Server::Call Server::enter(Caller caller) const {
  return {"SELECT postrider.enter($1, $2, $3)",
          {std::to_string(options_.timeout.count()), caller == Caller::relay,
           detail::latest_schema_version}};
}

std::string Server::opening(Connection& connection, Caller caller) const {
  const Call entry = enter(caller);
  return connection.bind(entry.sql, entry.parameters) + ";\n";
}

Result Server::report(const std::string& sql, std::vector<Value> parameters) {
  return query(Caller::admin, {sql.c_str(), std::move(parameters)}, false).to_result();
}

std::pair<Rows, Result> Server::read_both(Caller caller, const Call& first, const Call& second) {
  std::vector<Rows> answers =
      query_all(caller, {{.sql = first.sql, .parameters = first.parameters, .binary_rows = true},
                         {.sql = second.sql, .parameters = second.parameters}});
  return {std::move(answers[1]), answers[2].to_result()};
}

Rows Server::query(Caller caller, const Call& call, bool binary_rows) {
  return std::move(query_all(
      caller, {{.sql = call.sql, .parameters = call.parameters, .binary_rows = binary_rows}})[1]);
}

// The first answer is that of `enter`.
std::vector<Rows> Server::query_all(Caller caller, std::vector<Statement> statements) {
  const Call entry = enter(caller);
  statements.insert(statements.begin(), {.sql = entry.sql, .parameters = entry.parameters});
  statements.push_back({.sql = "COMMIT"});
  const ConnectionPool::Borrowed connection = borrow();
  if (caller == Caller::relay) connection->require_writable();
  try {
    return connection->begin(Isolation::read_committed, statements);
  } catch (const Error&) {
    connection->roll_back();
    throw;
  }
}

Rows Server::write(std::span<const Call> calls, Caller caller) {
  const ConnectionPool::Borrowed connection = borrow();
  connection->require_writable();
  std::string script = opening(*connection, caller) + wait_for_disk;
  for (const Call& call : calls) script += ";\n" + connection->bind(call.sql, call.parameters);
  return connection->run_script(script);
}

}  // namespace postrider::postgres
