#include "databases/postgres/connection.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <deque>
#include <utility>

#include "base/enumeration.hpp"
#include "base/text.hpp"
#include "databases/postgres/failure.hpp"

namespace postrider::postgres {
namespace {

using Clock = std::chrono::steady_clock;

/// Lets the server's own timeout, which has the better message and spares the connection, go first.
constexpr Duration grace(500);

PGconn* open(const std::string& url, Duration timeout, Connection::Purpose purpose) {
  // Unlike PQconnectPoll, this call moves on to the URL's next host when one stays silent.
  const std::string seconds =
      std::to_string(std::chrono::ceil<std::chrono::seconds>(timeout).count());
  // The URL overrides what comes before it.
  const std::array<const char*, 9> names{"connect_timeout",
                                         "keepalives_idle",
                                         "keepalives_interval",
                                         "keepalives_count",
                                         "fallback_application_name",
                                         "dbname",
                                         "client_encoding",
                                         "replication",
                                         nullptr};
  const std::array<const char*, 9> values{
      seconds.c_str(),
      "30",
      "10",
      "3",
      "postrider",
      url.c_str(),
      "UTF8",
      purpose == Connection::Purpose::replication ? "database" : nullptr,
      nullptr};
  return PQconnectdbParams(names.data(), values.data(), 1);
}

std::string escape(PGconn* connection, decltype(&PQescapeLiteral) quote, std::string_view text) {
  if (!detail::is_text(text)) throw UsageError("a name must be UTF-8 without NUL");
  const std::unique_ptr<char, decltype(&PQfreemem)> quoted(
      quote(connection, text.data(), text.size()), PQfreemem);
  if (!quoted) throw_lost(connection, "cannot quote a value");
  return quoted.get();
}

}  // namespace

Connection::Connection(const Target& target, const DatabaseOptions& options, Purpose purpose)
    : connection_(open(target.conninfo, options.connect_timeout, purpose)),
      timeout_(options.timeout),
      purpose_(purpose) {
  if (PQstatus(get()) != CONNECTION_OK || PQsetnonblocking(get(), 1) != 0) {
    throw_lost(get(), "cannot connect to PostgreSQL");
  }
  if (PQserverVersion(get()) < 140000) throw ConfigError("Postrider needs PostgreSQL 14 or later");
  PQsetNoticeProcessor(get(), [](void*, const char*) {}, nullptr);
  prepare_settings(target);
}

std::vector<Rows> Connection::run(std::span<const Statement> statements) {
  std::deque<Parameters> parameters;
  for (const Statement& statement : statements) parameters.emplace_back(statement.parameters);

  start_exchange();
  require(PQenterPipelineMode(get()) == 1);
  for (std::size_t index = 0; index < statements.size(); ++index) {
    const Parameters& given = parameters[index];
    for (const int length : given.lengths) note_transfer(static_cast<std::size_t>(length));
    require(PQsendQueryParams(get(), statements[index].sql, given.count(), given.types.data(),
                              given.values.data(), given.lengths.data(), given.formats.data(),
                              statements[index].binary_rows ? 1 : 0) == 1);
  }
  require(PQpipelineSync(get()) == 1);

  std::vector<Rows> answers;
  try {
    while (answers.size() < statements.size()) {
      answers.push_back(next());
      require(answers.back().get() != nullptr && next().get() == nullptr);
    }
    require(PQresultStatus(next().get()) == PGRES_PIPELINE_SYNC && PQexitPipelineMode(get()) == 1);
    lost_ = false;
  } catch (const TransientError&) {
    // A server that closes the connection may have said why.
    if (std::ranges::none_of(answers, &Rows::failed)) throw;
  }
  for (std::size_t index = 0; index < answers.size(); ++index) {
    if (answers[index].failed()) fail(answers[index], statements[index].author);
  }
  return answers;
}

std::vector<Rows> Connection::begin(Isolation isolation, std::span<const Statement> statements) {
  constexpr std::array begins{"BEGIN ISOLATION LEVEL READ COMMITTED",
                              "BEGIN ISOLATION LEVEL REPEATABLE READ",
                              "BEGIN ISOLATION LEVEL SERIALIZABLE"};
  std::vector<Statement> all{{.sql = detail::entry_for(begins, isolation)}};
  for (const std::string& setting : settings_) all.push_back({.sql = setting.c_str()});
  all.insert(all.end(), statements.begin(), statements.end());
  std::vector<Rows> answers = run(all);
  answers.erase(answers.begin(), answers.end() - std::ssize(statements));
  return answers;
}

Rows Connection::run(const Statement& statement) {
  if (in_transaction()) return std::move(run(std::span(&statement, 1)).front());
  try {
    const std::array<Statement, 2> statements{{statement, {.sql = "COMMIT"}}};
    return std::move(begin(Isolation::read_committed, statements).front());
  } catch (const Error&) {
    roll_back();
    throw;
  }
}

Rows Connection::run_script(const std::string& sql) {
  std::string script;
  if (!in_transaction() && !settings_.empty()) {
    script = "SET TRANSACTION ISOLATION LEVEL READ COMMITTED;\n";
    for (const std::string& setting : settings_) script += setting + ";\n";
  }
  script += sql;
  note_transfer(script.size());
  start_exchange();
  require(PQsendQuery(get(), script.c_str()) == 1);
  Rows last;
  for (Rows answer = next(); answer.get() != nullptr; answer = next()) {
    if (last.get() == nullptr || !last.failed()) last = std::move(answer);
  }
  lost_ = PQstatus(get()) != CONNECTION_OK;
  if (last.failed()) fail(last, Author::postrider);
  return last;
}

void Connection::start_stream(const std::string& command) {
  start_exchange();
  require(PQsendQuery(get(), command.c_str()) == 1);
  while (PQisBusy(get()) != 0) wait();
  const Rows answer(PQgetResult(get()));
  if (answer.failed()) fail(answer, Author::user);
  require(PQresultStatus(answer.get()) == PGRES_COPY_BOTH);
}

std::string Connection::receive() {
  char* data = nullptr;
  int size = PQgetCopyData(get(), &data, 1);
  if (size == 0) {
    require(PQflush(get()) >= 0 && PQconsumeInput(get()) == 1);
    size = PQgetCopyData(get(), &data, 1);
  }
  const std::unique_ptr<char, decltype(&PQfreemem)> owner(data, PQfreemem);
  if (size == -1 && PQisBusy(get()) == 0) {
    if (const Rows end(PQgetResult(get())); end.get() != nullptr && end.failed())
      fail(end, Author::user);
  }
  require(size >= 0);
  return std::string(std::string_view(data, static_cast<std::size_t>(size)));
}

void Connection::send(std::string_view packet) {
  require(PQputCopyData(get(), packet.data(), static_cast<int>(packet.size())) == 1 &&
          PQflush(get()) >= 0);
}

bool Connection::await_notification(Duration longest, const std::stop_token& stop) {
  const auto take_all = [this] {
    bool any = false;
    for (; PGnotify* const notification = PQnotifies(get()); any = true) PQfreemem(notification);
    return any;
  };
  if (take_all()) return true;
  pollfd socket{.fd = PQsocket(get()), .events = POLLIN, .revents = 0};
  {
    const std::stop_callback on_stop(stop, [number = socket.fd] { shutdown(number, SHUT_RD); });
    if (poll(&socket, 1, static_cast<int>(longest.count())) <= 0) return false;
  }
  require(PQconsumeInput(get()) == 1);
  return take_all();
}

std::string Connection::bind(std::string_view sql, std::span<const Value> parameters) {
  std::string bound;
  for (std::size_t mark = sql.find('$'); mark != sql.npos; mark = sql.find('$')) {
    std::size_t number = 0;
    const char* const end =
        std::from_chars(sql.data() + mark + 1, sql.data() + sql.size(), number).ptr;
    if (number < 1 || number > parameters.size()) throw UsageError("an SQL parameter is missing");
    const Value& value = parameters[number - 1];
    bound += sql.substr(0, mark);
    if (value.is_blob()) {
      bound += "decode('" + detail::to_hex(value.text()) + "', 'hex')";
    } else {
      bound += value.is_null() ? "NULL" : escape(get(), PQescapeLiteral, value.text());
    }
    sql.remove_prefix(static_cast<std::size_t>(end - sql.data()));
  }
  return bound += sql;
}

std::string Connection::identifier(std::string_view name) {
  return escape(get(), PQescapeIdentifier, name);
}

void Connection::roll_back() noexcept {
  try {
    if (!lost_ && in_transaction()) run_script("ROLLBACK");
  } catch (...) {
    lost_ = true;
  }
}

bool Connection::in_transaction() const { return PQtransactionStatus(get()) != PQTRANS_IDLE; }

bool Connection::reusable() noexcept {
  // An idle server sends nothing but its farewell.
  pollfd socket{.fd = PQsocket(get()), .events = POLLIN, .revents = 0};
  return !lost_ && !in_transaction() && poll(&socket, 1, 0) == 0;
}

// The connection counts as lost until the exchange is complete, whatever ends it early.
void Connection::start_exchange() {
  if (std::exchange(lost_, true))
    throw TransientError("the PostgreSQL connection is lost", "08003");
  deadline_ = Clock::now() + timeout_ + grace;
}

void Connection::require(bool succeeded) {
  if (!succeeded) throw_lost(get(), "the PostgreSQL connection was lost");
}

void Connection::wait() {
  const int unsent = PQflush(get());
  require(unsent >= 0);
  // Flushing reads too, and may have brought in the answer.
  if (PQisBusy(get()) == 0) return;
  pollfd socket{.fd = PQsocket(get()), .events = POLLIN, .revents = 0};
  if (unsent > 0) socket.events |= POLLOUT;
  const Duration left = std::chrono::ceil<Duration>(deadline_ - Clock::now());
  const int ready = poll(&socket, 1, static_cast<int>(std::max(left, Duration::zero()).count()));
  if (ready == 0) {
    throw TransientError(fmt::format("PostgreSQL did not answer within {} ms", timeout_.count()),
                         "08006");
  }
  require(ready > 0 ? PQconsumeInput(get()) == 1 : errno == EINTR);
}

Rows Connection::next() {
  while (PQisBusy(get()) != 0) wait();
  Rows answer(PQgetResult(get()));
  note_transfer(answer.largest_cell());
  const ExecStatusType status = PQresultStatus(answer.get());
  if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT || status == PGRES_COPY_BOTH) {
    throw UsageError("COPY to or from the client needs a PGconn of your own");
  }
  return answer;
}

void Connection::fail(const Rows& failure, Author author) {
  // After a failover, only a new connection can find the new primary.
  const std::string code = sqlstate(failure);
  if (code.empty() || code == "25006") lost_ = true;
  // A standby refuses to read unlogged tables, and to say where the WAL ends.
  if (is_on_standby_ && (code == "0A000" || code == "55000")) require_writable();
  throw_failure(failure, author);
}

}  // namespace postrider::postgres
