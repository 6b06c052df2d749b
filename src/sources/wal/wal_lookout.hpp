#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "databases/wal.hpp"
#include "sources/keys_to_pass.hpp"

namespace postrider::tables {

/// Looks ahead of a reader for rows of other keys. A stream gives each event once, so this keeps
/// those that it has looked at. It cannot see beyond what fits, and then takes another key to wait.
class WalLookout {
 public:
  /// The message of a row that the destination wants, or else null.
  using MessageOf = std::function<std::shared_ptr<const Message>(const Row& values)>;

  explicit WalLookout(detail::Wal& wal) : wal_(wal) {}

  /// As `Wal::next`.
  std::optional<detail::Wal::Event> next();

  bool finds_other_key(std::span<const std::string> keys, const MessageOf& message_of);

  /// Of the events that it keeps.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  bool fetch();

  detail::Wal& wal_;
  detail::KeysToPass keys_;
  std::deque<detail::Wal::Event> events_;
  std::size_t bytes_ = 0;
  std::size_t passed_ = 0;  ///< so many of the events have no other key
};

}  // namespace postrider::tables
