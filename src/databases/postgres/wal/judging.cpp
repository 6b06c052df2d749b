#include "databases/postgres/wal/judging.hpp"

#include <string_view>
#include <unordered_set>

#include "postgres_sql.hpp"

namespace postrider::postgres {
namespace {

using Judgement = detail::Wal::Judgement;
using Probe = detail::Wal::Probe;
using RowKind = detail::SourceRow::Kind;

/// With fewer, a statement costs more than its rows do.
constexpr std::size_t least_rows_to_judge_here = 50;

std::optional<Judgement> judge_on_server(Server& server, const detail::Lease& lease,
                                         std::span<const Probe> rows) {
  const Rows found =
      server.read(Server::Caller::relay,
                  {sql::judge,
                   {lease.destination_id, lease.token, array_of(rows, &Probe::seq),
                    array_of(rows, &Probe::row_id),
                    array_of(rows, [](const Probe& row) { return row.key.value_or(""); }),
                    array_of(rows, [](const Probe& row) { return row.key.has_value(); })}});
  if (found.size() == 0) return std::nullopt;
  Judgement judgement{found.time(0, 0)};
  for (int row = 0; row < found.size(); ++row)
    judgement.kinds.push_back(static_cast<RowKind>(found.integer(row, 1)));
  return judgement;
}

/// By the rules of judge.sql. `parked` has all of the destination's parked rows.
Judgement judge_here(const Rows& parked, std::span<const Probe> rows) {
  std::unordered_set<detail::Seq> seqs;
  std::unordered_set<std::string_view> row_ids;
  std::unordered_set<std::string_view> held_keys;
  for (int row = 0; row < parked.size(); ++row) {
    if (!parked.is_null(row, 1)) seqs.insert(parked.integer(row, 1));
    if (!parked.is_null(row, 2)) row_ids.insert(parked.view(row, 2));
    if (!parked.is_null(row, 3)) held_keys.insert(parked.view(row, 3));
  }
  Judgement judgement{parked.time(0, 0)};
  judgement.kinds.reserve(rows.size());
  for (const auto& [seq, row_id, key] : rows) {
    judgement.kinds.push_back(seqs.contains(seq) || row_ids.contains(row_id) ? RowKind::other
                              : key && held_keys.contains(*key)              ? RowKind::held
                                                                             : RowKind::ready);
  }
  return judgement;
}

}  // namespace

// Looking each row up costs the server more than decoding it did, so the smaller side travels.
std::optional<Judgement> judge_rows(Server& server, const detail::Lease& lease,
                                    std::span<const Probe> rows) {
  if (rows.size() >= least_rows_to_judge_here) {
    const Rows parked =
        server.read(Server::Caller::relay,
                    {sql::first_parked, {lease.destination_id, lease.token, rows.size()}});
    if (parked.size() == 0) return std::nullopt;
    if (parked.size() < std::ssize(rows)) return judge_here(parked, rows);
  }
  return judge_on_server(server, lease, rows);
}

}  // namespace postrider::postgres
