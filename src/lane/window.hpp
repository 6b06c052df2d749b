#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/instant.hpp"
#include "base/node_table.hpp"
#include "lane/checkpoint.hpp"
#include "lane/key_queues.hpp"
#include "lane/parked_changes.hpp"
#include "lane/rows.hpp"

namespace postrider::detail {

/// The messages that a lane has in memory, in order for each key.
///
/// Order survives a crash because a key is never partly parked: its messages here are either all
/// outside its line, which is then empty, or they are the front of that line.
class Window {
 public:
  using Entry = WindowEntry;
  using Home = Entry::Home;

  /// Each returns whether the message is first of its key, and so may be sent.
  bool add(const SourceRow& row, Instant now);
  bool add(const ParkedMessage& row, Instant now);

  void note_failure(Seq seq, std::string error, bool unanswered);
  /// What parks a message as it is.
  [[nodiscard]] Parking parking_of(Seq seq, ParkedState state) const;

  /// So many of those behind `first` are in flight with it, and no others.
  void set_followers(Seq first, std::size_t count);

  /// Forgets a message that is dealt with. Returns the next of its key.
  std::optional<Seq> finish(Seq seq);

  /// Forgets a message that waits behind another of its key. Returns false for any other.
  bool finish_waiting(Seq seq);

  /// Parks a message and, behind it, the rest of its key.
  void park_with_key(Parking parking);

  /// Parks a message alone. Returns the next of its key.
  std::optional<Seq> park_alone(Parking parking);

  /// The keys that have more than `share` here, and no line.
  [[nodiscard]] std::vector<std::string> keys_over(Budget share) const;
  /// Parks a key that has more than `most` messages here, and keeps only its first in memory,
  /// with those that follow that one.
  void spill(const std::string& key, std::size_t most = 1);

  [[nodiscard]] bool has(Seq seq) const { return entries_.find(number_of(seq)) != nullptr; }
  [[nodiscard]] const Entry& at(Seq seq) const { return entry_of(seq); }
  [[nodiscard]] bool is_reading_line_of(const std::string& key) const;
  [[nodiscard]] bool has_just_one_key() const;
  [[nodiscard]] Budget used() const { return used_; }
  [[nodiscard]] Budget used_by_parked() const { return used_by_parked_; }
  [[nodiscard]] Budget used_by_followers() const { return used_by_followers_; }
  [[nodiscard]] std::vector<Seq> seqs_from_source() const { return seqs(false); }
  [[nodiscard]] std::vector<Seq> parked_seqs() const { return seqs(true); }

  [[nodiscard]] std::size_t unsaved_changes() const { return changes_.size(); }
  /// The front of a line is used up, and the database may hold more of it.
  [[nodiscard]] bool line_ran_out() const { return line_ran_out_; }
  void save_changes(Checkpoint& checkpoint);

 private:
  static std::uint64_t number_of(Seq seq) { return static_cast<std::uint64_t>(seq); }

  [[nodiscard]] Entry& entry_of(Seq seq) const;
  bool insert(Entry entry);
  void join_line(Parking parking, const std::optional<std::string>& key);
  void set_follows(Entry& entry, bool follows);
  std::optional<Seq> erase_first(Entry& entry);
  void park_from(Entry* entry);
  void forget(Entry& entry);
  [[nodiscard]] std::vector<Seq> seqs(bool parked) const;

  NodeTable<Entry> entries_;
  KeyQueues queues_;
  Budget used_;
  Budget used_by_parked_;
  Budget used_by_followers_;
  ParkedChanges changes_;
  /// Until the next checkpoint, the database cannot say that these keys are held.
  std::unordered_set<std::string> unsaved_lines_;
  bool line_ran_out_ = false;
};

}  // namespace postrider::detail
