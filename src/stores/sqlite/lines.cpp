#include "stores/sqlite/lines.hpp"

#include <fmt/core.h>

#include "sqlite_sql.hpp"

namespace postrider::sqlite {

using detail::ParkedState;

void Lines::park(const detail::Parking& parking, int lane, OnDead on_dead) {
  if (change_row(parking, on_dead)) return;
  db_.change(sql::copy_to_parked, {destination_, parking.seq, lane});
  if (!change_row(parking, on_dead)) {
    throw IntegrityError(fmt::format(
        "message {} was deleted from postrider_messages before it was delivered", parking.seq));
  }
}

void Lines::unpark(detail::Seq seq) { note_keys(db_.query(sql::unpark, {destination_, seq})); }

void Lines::replay(detail::Seq seq) {
  const ParkedState state = is_behind_another(seq) ? ParkedState::blocked : ParkedState::retrying;
  change_row({.seq = seq, .state = state, .error = last_error(seq)}, OnDead::hold);
}

void Lines::discard(detail::Seq seq) { note_keys(db_.query(sql::discard, {destination_, seq})); }

void Lines::let_pass_dead(int lane) {
  note_keys(db_.query(sql::dead_leave_lines, {destination_, lane}));
}

// A row keeps its backoff until now, as the rows ahead of it may leave in the same checkpoint.
void Lines::settle() {
  for (const detail::Seq seq : retrying_) {
    if (is_behind_another(seq)) db_.change(sql::wait_in_line, {destination_, seq});
  }
  for (const std::string& key : touched_keys_) db_.change(sql::promote_head, {destination_, key});
}

bool Lines::change_row(const detail::Parking& parking, OnDead on_dead) {
  const bool in_line = parking.state == ParkedState::dead ? on_dead == OnDead::hold
                                                          : parking.state != ParkedState::delayed;
  if (parking.state == ParkedState::retrying) retrying_.push_back(parking.seq);
  return note_keys(
      db_.query(sql::park, {destination_, parking.seq, to_string(parking.state), parking.attempts,
                            parking.error, parking.unanswered, parking.due_in.count(), in_line}));
}

bool Lines::is_behind_another(detail::Seq seq) {
  return db_.finds_row(sql::is_behind_another, {destination_, seq});
}

std::string Lines::last_error(detail::Seq seq) {
  Statement row = db_.query(sql::last_error, {destination_, seq});
  return row.next() ? row.bytes(0) : "";
}

bool Lines::note_keys(Statement keys) {
  bool any_row = false;
  for (; keys.next(); any_row = true) {
    if (!keys.is_null(0)) touched_keys_.insert(keys.bytes(0));
  }
  return any_row;
}

}  // namespace postrider::sqlite
