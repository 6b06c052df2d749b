#include "lane/read_plan.hpp"

#include <algorithm>

namespace postrider::detail {
namespace {

using namespace std::chrono_literals;

constexpr Duration brisk_read_pause = 2ms;
constexpr Duration pause_under_doorbell = 1s;
/// Due times are on the database's clock, which may be set while we wait on ours.
constexpr Duration longest_wait_for_parked = 10s;
/// With nothing that could fall due. Heartbeats tell of operators' changes.
constexpr Duration quiet_wait_for_parked = 1min;
constexpr std::size_t parked_rows_beside_live_ones = 200;
constexpr Duration longest_yield_to_live_rows = 100ms;
constexpr Duration pause_to_gather_parked_rows = 100ms;
constexpr std::size_t least_rows_per_key = 8;
/// A larger read falls out of the processor's caches, and the transport runs dry while it lasts.
constexpr std::size_t usual_read_bytes = std::size_t{2} * 1024 * 1024;

/// Where thousands commit each second, fewer and larger reads leave the database to the writers.
Duration pause_after(std::size_t rows) {
  return brisk_read_pause + Duration(std::min<std::size_t>(rows / 3, 18));
}

/// How many rows make a read of the usual size, if they are as large as these.
std::size_t rows_like(const std::vector<SourceRow>& rows) {
  std::size_t bytes = 1;
  for (const SourceRow& row : rows) bytes += row.message ? row.message->payload.size() : 0;
  return usual_read_bytes * rows.size() / bytes + 1;
}

/// What is left of `limit`, if that is at least `least`.
std::optional<Budget> left_of(Budget limit, Budget used, Budget least) {
  if (used.rows + least.rows > limit.rows || used.bytes + least.bytes > limit.bytes) return {};
  return Budget{limit.rows - used.rows, limit.bytes - used.bytes};
}

}  // namespace

Budget share_of(const Destination& destination, std::size_t parts) {
  return {std::max<std::size_t>(destination.window / parts, 1), destination.window_bytes / parts};
}

std::optional<Budget> ReadPlan::room_for_source() const {
  if (is_out_of_memory_) return std::nullopt;
  Budget least = share_of(destination_, 4);
  least.rows = std::min(least.rows, destination_.batch_size);
  auto room = left_of(share_of(destination_, 1), window_.used(), least);
  if (room) room->rows = std::min(room->rows, destination_.batch_size);
  return room;
}

Budget ReadPlan::source_request(Budget room) const {
  return {std::min(room.rows, rows_per_read_), room.bytes};
}

std::optional<Budget> ReadPlan::room_for_parked() const {
  const auto room = room_for_source();
  const auto share =
      left_of(share_of(destination_, 2), window_.used_by_parked(), share_of(destination_, 4));
  if (!room || !share) return std::nullopt;
  return Budget{std::min(room->rows, share->rows), std::min(room->bytes, share->bytes)};
}

std::size_t ReadPlan::rows_that_fit() const {
  const Budget used = window_.used();
  if (is_out_of_memory_) return std::max<std::size_t>(used.rows, 1);
  const std::size_t average = used.bytes / std::max<std::size_t>(used.rows, 1);
  return std::min(destination_.window,
                  destination_.window_bytes / std::max<std::size_t>(average, 1));
}

bool ReadPlan::has_source_traffic(Instant now) const { return now < last_row_at_ + 2s; }
bool ReadPlan::has_live_traffic(Instant now) const { return caught_up_ && has_source_traffic(now); }

// They take turns, or a few parked rows at a time could use up each room that the source needs.
Instant ReadPlan::parked_turn_at(std::size_t outstanding, Instant now) const {
  if (parked_went_last_ && now >= source_due_at_) return Instant::max();
  const bool yields = has_live_traffic(now) && outstanding > parked_rows_beside_live_ones;
  return yields ? parked_read_at_ + longest_yield_to_live_rows : now;
}

ParkedRequest ReadPlan::request(Budget room, Instant now) const {
  if (has_live_traffic(now)) room.rows = std::min(room.rows, parked_rows_beside_live_ones);
  return {room, rows_per_key_, window_.parked_seqs()};
}

void ReadPlan::on_source_read(const SourceRows& batch, bool is_unsaved, bool bell_is_armed,
                              Instant now) {
  caught_up_ = !batch.cut_short;
  bell_is_armed_ = bell_is_armed;
  parked_went_last_ = false;
  if (!batch.rows.empty()) rows_per_read_ = rows_like(batch.rows);
  const std::size_t rows = batch.rows.size() + batch.passed;
  if (rows > 0) last_row_at_ = now;
  Duration pause = std::max(pause_after(rows), floor<Duration>(now - last_row_at_) / 3);
  if (batch.wants_checkpoint && is_unsaved) pause = brisk_read_pause;
  pause = bell_is_armed ? std::max(destination_.poll_interval, pause_under_doorbell)
                        : std::min(pause, destination_.poll_interval);
  source_due_at_ = caught_up_ ? now + pause : now;
}

void ReadPlan::put_off_source(Instant now) {
  caught_up_ = false;
  wait_for_source(now);
}

void ReadPlan::wait_for_source(Instant now) {
  parked_went_last_ = false;
  source_due_at_ = now + std::min<Duration>(destination_.poll_interval, 20ms);
}

void ReadPlan::on_parked_read(const ParkedRequest& request, const ParkedRows& batch, Instant now) {
  parked_went_last_ = true;
  parked_read_at_ = now;
  // A key has one message in flight, so while many keys wait, each gets only a few rows.
  const std::size_t most = share_of(destination_, 16).rows;
  const bool others_wait = request.backlogs.empty() ? batch.next_due_in == Duration::zero()
                                                    : batch.rows.size() >= request.budget.rows;
  if (!batch.rows.empty() && request.rows_per_key == rows_per_key_) {
    rows_per_key_ = others_wait ? rows_per_key_ / 4 : rows_per_key_ + rows_per_key_ / 2;
    rows_per_key_ = std::clamp(rows_per_key_, std::min(least_rows_per_key, most), most);
  }
  if (!request.backlogs.empty()) return;
  Duration wait = std::min(batch.next_due_in.value_or(Duration::max()), longest_wait_for_parked);
  if (!batch.next_due_in && bell_is_armed_) wait = quiet_wait_for_parked;
  // Each read holds up the source's messages, so rows that fall due one by one are gathered.
  if (!batch.rows.empty() && wait > Duration::zero() && has_source_traffic(now))
    wait = std::max(wait, pause_to_gather_parked_rows);
  parked_due_at_ = now + std::max(wait, Duration(batch.rows.empty() ? 1 : 0));
}

}  // namespace postrider::detail
