#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <utility>

namespace postrider::mysql {

/// Numbers a backlog in a thread of its own while lanes read what has its numbers, and lets lanes
/// that need numbers at the same time share one turn. Thread-safe.
class NumberingAhead {
 public:
  /// Numbers some rows and commits, unless another process does. Says whether to go on.
  using Turn = std::function<bool(bool also_put_off)>;

  explicit NumberingAhead(Turn turn) : turn_(std::move(turn)) {}
  ~NumberingAhead();

  /// Returns after a turn, unless there is a backlog and the lane has enough to read. Throws a
  /// turn's error only if this caller took it.
  void before_read(bool has_enough);

  [[nodiscard]] bool is_busy_with_backlog();

 private:
  void wait_for_turn(std::unique_lock<std::mutex>& lock);
  void start_thread();
  void take_allowed_turns();
  void take_turn(std::unique_lock<std::mutex>& lock);

  Turn turn_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  bool is_under_way_ = false;  ///< a lane is in a turn, or the thread runs
  bool has_backlog_ = false;   ///< as the last turn found
  unsigned turns_ended_ = 0;
  int turns_allowed_ = 0;
  bool owes_put_off_ = false;  ///< rows that are put off get their numbers at the pace of reads
  std::future<void> thread_;   ///< last, so that it ends first
};

}  // namespace postrider::mysql
