#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <postrider/database.hpp>
#include <postrider/message.hpp>

namespace postrider::detail {

/// A dead letter matches if it meets every condition that is set.
struct DeadFilter {
  std::vector<std::string> ids{};  ///< any of these
  std::optional<std::string> destination{};
  std::optional<std::string> type{};  ///< a pattern, as in a destination's `types`
  std::optional<std::string> key{};
  std::optional<std::string> error{};  ///< a part of the last error
  std::optional<Time> since{};         ///< it died at or after this time
  std::optional<Time> until{};         ///< it died before this time
};

struct DeadLetter {
  std::string destination{};
  std::string id{};
  std::string type{};
  std::optional<std::string> key{};
  int attempts = 0;
  std::string error{};
  Time died_at{};
};

/// What operators need from a database. A change revokes the leases of the destinations that it
/// touches, in its own transaction, so that no checkpoint undoes it.
class AdminStore {
 public:
  virtual ~AdminStore() = default;

  /// From one snapshot, by name.
  virtual std::vector<DestinationStatus> status() = 0;

  /// In the order of the log.
  virtual std::vector<DeadLetter> list_dead(const DeadFilter& filter, std::size_t limit) = 0;
  virtual std::int64_t count_dead(const DeadFilter& filter) = 0;

  /// Gives dead letters their attempts back and returns how many. One that heads a line or has no
  /// key is `retrying` and due now. Others join the back of their key's line, in the log's order.
  virtual std::int64_t replay(const DeadFilter& filter) = 0;

  /// Deletes dead letters, lets their lines go on, and returns how many.
  virtual std::int64_t discard(const DeadFilter& filter) = 0;
};

}  // namespace postrider::detail
