#pragma once

#include <span>
#include <string>

namespace postrider::detail {

/// What a database records of its schema. A release is known by the version that it migrates to.
struct SchemaVersion {
  int installed = 0;    ///< 0 where the tables are absent
  int usable_from = 0;  ///< the oldest release that can use this schema
};

/// Throws a SchemaError that says what to do, unless the release `latest` works with `found`.
void require_usable(SchemaVersion found, int latest);

/// Whether the release `latest` has migrations to apply. Throws SchemaError if `found` is too new.
bool needs_migration(SchemaVersion found, int latest);

/// The SQL that upgrades version `from`, where `migrations[0]` makes version 1. Throws ConfigError
/// for a version that this release does not know.
std::string migrations_after(int from, std::span<const char* const> migrations);

}  // namespace postrider::detail
