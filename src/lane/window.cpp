#include "lane/window.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace postrider::detail {
namespace {

std::size_t bytes_of(const Message& message) {
  std::size_t bytes = message.payload.size();
  for (const auto& [name, value] : message.headers) bytes += name.size() + value.size();
  return bytes;
}

void count_in(Budget& used, const Window::Entry& entry) {
  ++used.rows;
  used.bytes += entry.bytes;
}

void count_out(Budget& used, const Window::Entry& entry) {
  --used.rows;
  used.bytes -= entry.bytes;
}

// Writers can store any time, and an Instant spans less than three centuries.
Instant before(Instant now, Age age) {
  return now - std::clamp<Age>(age, Age::zero(), std::chrono::years(100));
}

}  // namespace

bool Window::add(const SourceRow& row, Instant now) {
  if (row.kind == SourceRow::Kind::delayed) changes_.park({row.seq, ParkedState::delayed});
  if (row.kind == SourceRow::Kind::held) join_line({row.seq, ParkedState::blocked}, row.held_key);
  if (row.kind != SourceRow::Kind::ready) return false;
  if (!unsaved_lines_.empty() && row.message->key && unsaved_lines_.contains(*row.message->key)) {
    changes_.park({row.seq, ParkedState::blocked});
    return false;
  }
  return insert({.seq = row.seq, .message = row.message, .waiting_since = before(now, row.age)});
}

bool Window::add(const ParkedMessage& row, Instant now) {
  const std::optional<std::string>& key = row.message->key;
  const Home home = row.state == ParkedState::set_aside         ? Home::aside
                    : row.state == ParkedState::delayed || !key ? Home::loose
                                                                : Home::line;
  if (home != Home::line && key && (row.key_held || unsaved_lines_.contains(*key))) {
    // Those that are here must not pass it.
    if (home == Home::aside) spill(*key);
    join_line({row.seq,
               ParkedState::blocked,
               row.attempts,
               {},
               row.error,
               row.unanswered,
               {},
               home == Home::aside},
              key);
    return false;
  }
  return insert({row.seq, row.message, home, before(now, row.age), row.attempts, row.replays,
                 row.unanswered, row.error});
}

Window::Entry& Window::entry_of(Seq seq) const {
  Entry* const entry = entries_.find(number_of(seq));
  if (entry == nullptr) throw std::out_of_range("a message is not in its lane's memory");
  return *entry;
}

bool Window::insert(Entry entry) {
  entry.bytes = bytes_of(*entry.message);
  const std::uint64_t number = number_of(entry.seq);
  Entry& added = entries_.add(number, std::move(entry));
  count_in(used_, added);
  if (added.home != Home::source) count_in(used_by_parked_, added);
  if (!added.message->key) return true;
  queues_.link(added);
  return added.queue->rows == 1;
}

void Window::join_line(Parking parking, const std::optional<std::string>& key) {
  changes_.park(std::move(parking));
  if (key) unsaved_lines_.insert(*key);
}

void Window::note_failure(Seq seq, std::string error, bool unanswered) {
  Entry& entry = entry_of(seq);
  entry.error = std::move(error);
  entry.unanswered = unanswered;
}

Parking Window::parking_of(Seq seq, ParkedState state) const {
  const Entry& entry = at(seq);
  return {.seq = seq,
          .state = state,
          .attempts = entry.attempts,
          .error = entry.error,
          .unanswered = entry.unanswered,
          .rejoins = entry.home == Home::aside && state != ParkedState::set_aside,
          .replays = entry.replays};
}

void Window::set_followers(Seq first, std::size_t count) {
  Entry* entry = at(first).next;
  for (; count > 0; --count, entry = entry->next) set_follows(*entry, true);
  for (; entry != nullptr && entry->follows; entry = entry->next) set_follows(*entry, false);
}

void Window::set_follows(Entry& entry, bool follows) {
  if (std::exchange(entry.follows, follows) == follows) return;
  follows ? count_in(used_by_followers_, entry) : count_out(used_by_followers_, entry);
}

std::optional<Seq> Window::finish(Seq seq) {
  Entry& entry = entry_of(seq);
  if (entry.home != Home::source) changes_.unpark(seq, entry.replays);
  return erase_first(entry);
}

bool Window::finish_waiting(Seq seq) {
  Entry& entry = entry_of(seq);
  if (entry.queue == nullptr || entry.queue->first == &entry || entry.follows) return false;
  if (entry.home != Home::source) changes_.unpark(seq, entry.replays);
  forget(entry);
  return true;
}

std::optional<Seq> Window::park_alone(Parking parking) {
  Entry& entry = entry_of(parking.seq);
  changes_.park(std::move(parking));
  return erase_first(entry);
}

void Window::park_with_key(Parking parking) {
  Entry& entry = entry_of(parking.seq);
  join_line(std::move(parking), entry.message->key);
  Entry* const next = entry.next;
  forget(entry);
  park_from(next);
}

std::vector<std::string> Window::keys_over(Budget share) const {
  std::vector<std::string> keys;
  if (queues_.all().size() == used_.rows) return keys;
  queues_.all().for_each([&](const KeyQueue& queue) {
    const bool too_large = queue.rows > share.rows || queue.bytes > share.bytes;
    if (too_large && queue.rows > 1 && queue.first->home != Home::line) keys.push_back(queue.key());
  });
  std::ranges::sort(keys);
  return keys;
}

bool Window::is_reading_line_of(const std::string& key) const {
  const KeyQueue* const queue = queues_.find(key);
  return queue != nullptr && queue->first->home == Home::line;
}

bool Window::has_just_one_key() const {
  if (queues_.all().size() != 1) return false;
  std::size_t rows = 0;
  queues_.all().for_each([&](const KeyQueue& queue) { rows = queue.rows; });
  return rows == used_.rows;
}

void Window::spill(const std::string& key, std::size_t most) {
  const KeyQueue* const queue = queues_.find(key);
  if (queue == nullptr || queue->rows <= most) return;
  Entry* entry = queue->first;
  for (; entry != nullptr && (entry == queue->first || entry->follows); entry = entry->next) {
    if (entry->home == Home::line) continue;
    join_line(parking_of(entry->seq, ParkedState::blocked), key);
    if (entry->home == Home::source) count_in(used_by_parked_, *entry);
    entry->home = Home::line;
  }
  park_from(entry);
}

void Window::park_from(Entry* entry) {
  while (entry != nullptr) {
    if (entry->home != Home::line)
      join_line(parking_of(entry->seq, ParkedState::blocked), entry->message->key);
    forget(*std::exchange(entry, entry->next));
  }
}

std::optional<Seq> Window::erase_first(Entry& entry) {
  Entry* const next = entry.next;
  if (next == nullptr && entry.home == Home::line) line_ran_out_ = true;
  forget(entry);
  if (next == nullptr) return std::nullopt;
  set_follows(*next, false);
  return next->seq;
}

void Window::forget(Entry& entry) {
  if (entry.queue != nullptr) queues_.unlink(entry);
  count_out(used_, entry);
  if (entry.home != Home::source) count_out(used_by_parked_, entry);
  entries_.erase(number_of(entry.seq), entry);
}

std::vector<Seq> Window::seqs(bool parked) const {
  const std::size_t count = parked ? used_by_parked_.rows : used_.rows - used_by_parked_.rows;
  std::vector<Seq> found;
  if (count == 0) return found;
  found.reserve(count);
  entries_.for_each([&](const Entry& entry) {
    if ((entry.home != Home::source) == parked) found.push_back(entry.seq);
  });
  std::ranges::sort(found);
  return found;
}

void Window::save_changes(Checkpoint& checkpoint) {
  changes_.move_to(checkpoint);
  unsaved_lines_.clear();
  line_ran_out_ = false;
}

}  // namespace postrider::detail
