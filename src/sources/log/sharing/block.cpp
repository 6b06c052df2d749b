#include "sources/log/sharing/block.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "message/types.hpp"
#include "sources/log/runs.hpp"

namespace postrider::detail {
namespace {

SourceRow as_source_row(const CommonRow& row, const Claim& claim, Age waited) {
  if (!wants_type(claim.destination.types, row.message->type)) return {row.seq};
  if (row.is_delayed) return {row.seq, SourceRow::Kind::delayed};
  return {row.seq, SourceRow::Kind::ready, row.message, row.age + waited};
}

}  // namespace

std::size_t Portion::rows() const {
  Seq count = 0;
  for (const Range run : seen) count += run.size();
  return std::max(static_cast<std::size_t>(count), found.rows.size());
}

Seq Portion::last_row() const {
  if (!seen.empty()) return seen.back().last;
  return found.rows.empty() ? 0 : found.rows.back().seq;
}

void Portion::replace_rows(LogRows again) {
  if (again.cut_short && again.rows.back().seq < found.rows.back().seq) {
    const Seq last = again.rows.back().seq;
    std::erase_if(seen, [last](Range run) { return run.first > last; });
    seen.back().last = std::min(seen.back().last, last);
    found.cut_short = true;
  }
  found.rows = std::move(again.rows);
}

bool Block::covers(const LogRequest& wanted) const {
  const Position& asked = request.unread;
  const auto was_asked_for = [&asked](Range gap) {
    if (gap.first > asked.high) return true;
    const auto around = std::ranges::lower_bound(asked.gaps, gap.first, {}, &Range::last);
    return around != asked.gaps.end() && around->first <= gap.first &&
           around->last >= std::min(gap.last, asked.high);
  };
  const auto was_open = [this](std::uint64_t writer) {
    return std::ranges::count(request.dormant_writers, writer) > 0;
  };
  return asked.high <= wanted.unread.high &&
         std::ranges::all_of(wanted.unread.gaps, was_asked_for) &&
         std::ranges::all_of(wanted.dormant_writers, was_open);
}

Portion Block::portion_for(const Claim& claim, const LogRequest& wanted, Instant now) const {
  Portion portion{{{}, found.cut_short, found.last_drawn, found.ended_writer}};
  std::vector<SourceRow>& rows = portion.found.rows;
  std::vector<Range> unread = wanted.unread.gaps;
  unread.push_back({wanted.unread.high + 1, std::numeric_limits<Seq>::max()});
  const Age waited = std::max(std::chrono::floor<Age>(now - at), Age::zero());
  std::size_t payload_bytes = 0;
  for (const Range range : unread) {
    for (auto row = std::ranges::lower_bound(found.rows, range.first, {}, &CommonRow::seq);
         row != found.rows.end() && row->seq <= range.last; ++row) {
      append_to_runs(portion.seen, row->seq);
      if (!is_in_lane(*row, claim)) continue;
      if (rows.emplace_back(as_source_row(*row, claim, waited)).message) {
        payload_bytes += row->message->payload.size();
        portion.lacks_payloads = portion.lacks_payloads || !row->is_whole;
      }
      const bool is_spent =
          rows.size() >= wanted.budget.rows || payload_bytes >= wanted.budget.bytes;
      if (is_spent && row->seq < found.rows.back().seq) {
        portion.found.cut_short = true;
        return portion;
      }
    }
  }
  return portion;
}

std::size_t Block::bytes() const {
  constexpr std::size_t for_each_row = 192;
  std::size_t sum = request.unread.gaps.size() * sizeof(Range);
  for (const CommonRow& row : found.rows) {
    sum += for_each_row + row.message->payload.size();
    for (const auto& [name, value] : row.message->headers)
      sum += sizeof(std::string) + name.size() + value.size();
  }
  return sum;
}

}  // namespace postrider::detail
