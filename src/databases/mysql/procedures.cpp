#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "databases/mysql/parts.hpp"
#include "mysql_sql.hpp"

namespace postrider::mysql {
namespace {

struct Procedure {
  std::string name{};
  std::string definition{};
};

std::string seal_of(const std::string& text) {
  return "Replaced by postrider migrate. Digest " + detail::sha256_hex(text);
}

/// A name that starts with `$` is deprecated, so `$1` becomes `given_1`.
std::vector<Procedure> procedures_in(std::string text) {
  text = detail::replace_all(text, "{seal}", seal_of(text));
  for (int number = 1; number <= 9; ++number) {
    text = detail::replace_all(text, fmt::format("${}", number), fmt::format("given_{}", number));
  }
  constexpr std::string_view lead = "CREATE PROCEDURE ";
  std::vector<Procedure> procedures;
  for (std::size_t start = text.find(lead); start != std::string::npos;) {
    const std::size_t name = start + lead.size();
    const std::size_t end = text.find(lead, name);
    procedures.push_back(
        {text.substr(name, text.find('(', name) - name), text.substr(start, end - start)});
    start = end;
  }
  return procedures;
}

Result present_procedures(Connection& db) {
  return db.run(sql::statement("migrations/present_procedures"));
}

}  // namespace

void replace_procedures(Connection& db, const std::string& text) {
  const std::string seal = seal_of(text);
  const std::vector<Procedure> wanted = procedures_in(text);
  const auto are_present = [&] {
    const auto is_sealed = [&](const Row& row) { return row[1].text() == seal; };
    return std::ranges::count_if(present_procedures(db).rows, is_sealed) == std::ssize(wanted);
  };
  if (are_present()) return;
  // The lock ends with the connection.
  const std::shared_ptr<void> last_use(nullptr, [&](void*) { db.abandon(); });
  db.run(sql::statement("migrations/lock_migration"));
  if (are_present()) return;
  for (const auto& [name, definition] : wanted) {
    db.run("DROP PROCEDURE IF EXISTS " + name);
    db.run(definition);
  }
  // A procedure's rights are dropped with it.
  const Value workers = db.run(sql::statement("migrations/workers")).scalar();
  if (!workers.is_null()) grant_procedures(db, workers.text());
}

// Inner semicolons leave the ends of lines, so that a tool can split at the others.
std::string print_procedures(const std::string& text) {
  std::string script;
  for (const auto& [name, definition] : procedures_in(text)) {
    const std::size_t begin = definition.find("BEGIN");
    const std::string body =
        definition.substr(begin, definition.find_last_not_of('\n') + 1 - begin);
    script += fmt::format(fmt::runtime(sql::statement("migrations/print_procedure")),
                          fmt::arg("name", name), fmt::arg("head", definition.substr(0, begin)),
                          fmt::arg("body", detail::replace_all(body, ";\n", "\n;")));
    script += '\n';
  }
  return script;
}

void grant_procedures(Connection& db, const std::string& accounts) {
  const Result present = present_procedures(db);
  for (const Row& row : present.rows) {
    db.run(fmt::format("GRANT EXECUTE ON PROCEDURE {} TO {}", row[0].text(), accounts));
  }
}

}  // namespace postrider::mysql
