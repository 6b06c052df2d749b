#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include <postrider/message.hpp>

#include "base/instant.hpp"
#include "base/node_table.hpp"
#include "lane/position.hpp"

namespace postrider::detail {

struct KeyQueue;

/// A message in a lane's memory.
struct WindowEntry {
  enum class Home : std::uint8_t {
    source,  ///< unsettled, so that a crash has it read again
    loose,   ///< a parked row that is in no line
    aside,   ///< one that is set aside, and so is older than its key's others
    line,
  };

  Seq seq = 0;
  std::shared_ptr<const Message> message{};
  Home home = Home::source;
  Instant waiting_since{};
  int attempts = 0;
  int replays = 0;
  bool unanswered = false;  ///< these two are of its last send
  std::string error{};

  std::size_t bytes = 0;
  bool follows = false;       ///< it is in flight, in a run behind the first of its key
  KeyQueue* queue = nullptr;  ///< null without a key
  WindowEntry* previous = nullptr;
  WindowEntry* next = nullptr;
};

/// The entries of one key, in order. It has at least one.
struct KeyQueue {
  std::size_t hash = 0;
  WindowEntry* first = nullptr;
  WindowEntry* last = nullptr;
  std::size_t rows = 0;
  std::size_t bytes = 0;

  [[nodiscard]] const std::string& key() const { return *first->message->key; }
};

/// Links entries that it does not own. A key is hashed once for each, and never copied.
class KeyQueues {
 public:
  /// Null if the key has no entry.
  [[nodiscard]] KeyQueue* find(const std::string& key) const;
  [[nodiscard]] const NodeTable<KeyQueue>& all() const { return queues_; }

  /// For an entry with a key. It goes last, unless it was set aside.
  void link(WindowEntry& entry);
  void unlink(WindowEntry& entry);

 private:
  [[nodiscard]] KeyQueue* find(const std::string& key, std::size_t hash) const;

  NodeTable<KeyQueue> queues_;
};

}  // namespace postrider::detail
