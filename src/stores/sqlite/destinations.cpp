#include "stores/sqlite/destinations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "sqlite_sql.hpp"

namespace postrider::sqlite {
namespace {

using detail::DestinationRecord;
using detail::Position;

std::vector<DestinationRecord> read_records(Executor& db) {
  std::vector<DestinationRecord> records;
  for (Statement row = db.query(sql::destinations); row.next();) {
    if (records.empty() || records.back().name != row.bytes(0)) {
      records.push_back({row.bytes(0), row.bytes(1), {}, static_cast<int>(row.integer(2))});
    }
    if (row.bytes(3) != "*") records.back().types.push_back(row.bytes(3));
  }
  return records;
}

void write_record(Executor& db, const DestinationRecord& record) {
  db.change(sql::put_destination, {record.name, record.scheme, record.lanes});
  db.change(sql::clear_types, {record.name});
  for (const std::string& type : record.types) db.change(sql::add_type, {record.name, type});
  if (record.types.empty()) db.change(sql::add_type, {record.name, "*"});
}

void start_lanes(Executor& db, const DestinationRecord& record, const Position& start) {
  db.change(sql::clear_positions, {record.name, record.lanes});
  for (int lane = 0; lane < record.lanes; ++lane) store_position(db, record.name, lane, start);
}

void change_lane_count(Executor& db, const DestinationRecord& record, int old_count) {
  std::vector<Position> positions;
  positions.reserve(static_cast<std::size_t>(old_count));
  for (int lane = 0; lane < old_count; ++lane) {
    positions.push_back(load_position(db, record.name, lane));
  }
  start_lanes(db, record, detail::shared_by(positions));
  db.change(sql::reassign_parked, {record.name, record.lanes});
}

}  // namespace

void record_destinations(Executor& db, std::span<const detail::WantedDestination> wanted,
                         detail::RecordMode mode) {
  const std::vector<DestinationRecord> recorded = read_records(db);
  const detail::RecordPlan plan = detail::plan_records(recorded, wanted, mode);
  for (const auto& [record, start] : plan.add) {
    write_record(db, record);
    start_lanes(db, record,
                {.high = start == Start::now ? checked_last_seq(db) : pruned_through(db)});
  }
  for (const DestinationRecord& record : plan.change) {
    const int old_count = std::ranges::find(recorded, record.name, &DestinationRecord::name)->lanes;
    write_record(db, record);
    db.change(sql::revoke_leases, {record.name});
    if (record.lanes != old_count) change_lane_count(db, record, old_count);
  }
}

void require_recorded(Executor& db, const DestinationRecord& record) {
  const std::vector<DestinationRecord> recorded = read_records(db);
  const auto found = std::ranges::find(recorded, record.name, &DestinationRecord::name);
  if (found == recorded.end()) throw_not_recorded(record.name);
  detail::require_same(*found, record);
}

void throw_not_recorded(const std::string& destination) {
  throw ConfigError(fmt::format(
      "destination \"{}\" is not on record; if it was removed by mistake, restart the relay",
      destination));
}

Position load_position(Executor& db, const std::string& destination, int lane) {
  std::vector<detail::Range> unread;
  for (Statement row = db.query(sql::unread_ranges, {destination, lane}); row.next();) {
    unread.push_back({row.integer(0), row.integer(1)});
  }
  if (unread.empty()) {
    throw IntegrityError(
        fmt::format("lane {} of destination \"{}\" has no position", lane, destination));
  }
  const detail::Seq high = unread.back().first - 1;
  unread.pop_back();
  return {high, std::move(unread)};
}

void store_position(Executor& db, const std::string& destination, int lane,
                    const Position& position, const std::string& outage, std::int64_t delivered) {
  std::string gaps;
  for (const auto& [first, last] : position.gaps) {
    gaps += fmt::format("{}\"{}\":{}", gaps.empty() ? "" : ",", first, last);
  }
  db.change(sql::put_position,
            {destination, lane, position.high, '{' + gaps + '}', outage, delivered});
}

detail::Seq pruned_through(Executor& db) {
  return db.collect("SELECT pruned_through FROM postrider_retention", {}).scalar().integer();
}

detail::Seq checked_last_seq(Executor& db, detail::Seq passed) {
  Statement marks = db.query(sql::log_marks);
  if (!marks.next() || marks.integer(1) == 0) {
    throw IntegrityError(
        "the triggers of postrider_messages were dropped or disabled, so messages could be "
        "skipped. Restore them (postrider migrate --print has their SQL), and raise "
        "postrider_log.last_seq to the highest seq");
  }
  if (passed > marks.integer(0)) {
    throw IntegrityError(
        fmt::format("a lane has passed seq {}, but the outbox ends at {}, so new messages would be "
                    "skipped. Was the file restored under a running relay?",
                    passed, marks.integer(0)));
  }
  return marks.integer(0);
}

}  // namespace postrider::sqlite
