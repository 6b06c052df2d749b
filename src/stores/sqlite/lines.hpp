#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include <postrider/destination.hpp>

#include "core/parked.hpp"
#include "stores/sqlite/statement.hpp"

namespace postrider::sqlite {

/// Changes one destination's parked rows, inside the caller's transaction. End with `settle`.
class Lines {
 public:
  Lines(Executor& db, std::string destination) : db_(db), destination_(std::move(destination)) {}

  /// Throws IntegrityError if the message is neither parked nor in the log.
  void park(const detail::Parking& parking, int lane, OnDead on_dead);
  void unpark(detail::Seq seq);
  void replay(detail::Seq seq);
  void discard(detail::Seq seq);
  void let_pass_dead(int lane);

  /// Leaves the head of each line that was touched due, unless it is dead, and no other row.
  void settle();

 private:
  bool change_row(const detail::Parking& parking, OnDead on_dead);
  bool is_behind_another(detail::Seq seq);
  std::string last_error(detail::Seq seq);
  bool note_keys(Statement keys);

  Executor& db_;
  std::string destination_;
  std::set<std::string> touched_keys_;
  std::vector<detail::Seq> retrying_;
};

}  // namespace postrider::sqlite
