#include "lane/key_queues.hpp"

#include <functional>
#include <utility>

namespace postrider::detail {
namespace {

// The first is already offered, and is of another route or older. So are those that follow it.
WindowEntry& place_for(const WindowEntry& entry, const KeyQueue& queue) {
  const auto stays_ahead = [&](const WindowEntry& one) {
    return entry.home != WindowEntry::Home::aside || one.follows ||
           (one.home == WindowEntry::Home::aside && one.seq < entry.seq);
  };
  WindowEntry* place = queue.last;
  while (place != queue.first && !stays_ahead(*place)) place = place->previous;
  return *place;
}

}  // namespace

KeyQueue* KeyQueues::find(const std::string& key) const {
  return find(key, std::hash<std::string>()(key));
}

KeyQueue* KeyQueues::find(const std::string& key, std::size_t hash) const {
  return queues_.find(hash, [&](const KeyQueue& queue) { return queue.key() == key; });
}

void KeyQueues::link(WindowEntry& entry) {
  const std::string& key = *entry.message->key;
  const std::size_t hash = std::hash<std::string>()(key);
  KeyQueue* queue = find(key, hash);
  if (queue == nullptr) {
    queue = &queues_.add(hash, {hash, &entry});
  } else {
    entry.previous = &place_for(entry, *queue);
    entry.next = std::exchange(entry.previous->next, &entry);
  }
  (entry.next == nullptr ? queue->last : entry.next->previous) = &entry;
  ++queue->rows;
  queue->bytes += entry.bytes;
  entry.queue = queue;
}

void KeyQueues::unlink(WindowEntry& entry) {
  KeyQueue& queue = *std::exchange(entry.queue, nullptr);
  queue.bytes -= entry.bytes;
  if (--queue.rows == 0) return queues_.erase(queue.hash, queue);
  (entry.previous == nullptr ? queue.first : entry.previous->next) = entry.next;
  (entry.next == nullptr ? queue.last : entry.next->previous) = entry.previous;
}

}  // namespace postrider::detail
