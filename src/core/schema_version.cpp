#include "core/schema_version.hpp"

#include <fmt/core.h>

#include <utility>

#include <postrider/errors.hpp>

namespace postrider::detail {

void require_usable(SchemaVersion found, int latest) {
  if (!needs_migration(found, latest)) return;
  if (found.installed == 0) {
    throw SchemaError(
        "this database has no Postrider tables. Create them with: postrider migrate --db URL");
  }
  throw SchemaError(
      fmt::format("Postrider's schema is at version {}, and this release needs {}. Upgrade it "
                  "with: postrider migrate --db URL",
                  found.installed, latest));
}

bool needs_migration(SchemaVersion found, int latest) {
  if (found.usable_from > latest) {
    throw SchemaError(
        fmt::format("Postrider's schema is at version {}, which is too new for this release (it "
                    "knows version {}). Upgrade Postrider",
                    found.installed, latest));
  }
  return found.installed < latest;
}

std::string migrations_after(int from, std::span<const char* const> migrations) {
  if (from < 0 || std::cmp_greater(from, migrations.size())) {
    throw ConfigError(fmt::format("the schema version to start from must be from 0 to {}, not {}",
                                  migrations.size(), from));
  }
  std::string sql;
  for (const char* migration : migrations.subspan(static_cast<std::size_t>(from))) sql += migration;
  return sql;
}

}  // namespace postrider::detail
