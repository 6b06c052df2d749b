// The reports on when a message was delivered, and after which attempts.
#include <algorithm>
#include <map>

#include "databases/parameters.hpp"
#include "ledger/attempts.hpp"
#include "ledger/endpoint_copies.hpp"
#include "message/destination_traits.hpp"
#include "operations/reports.hpp"

namespace postrider::detail {
namespace {

/// A position passes a message when it is parked, so its unparking is what counts then. Each
/// takes a statement of its own, since MySQL looks a range up only by constants.
std::optional<Time> delivered_by(const Work& work, const MessageSummary& message,
                                 const Standing& standing) {
  const Result found = work.query(
      "reports/delivery_times",
      {standing.destination, message.seq, message.key, message.seq - unparking_span + 1});
  if (found.rows.empty()) return std::nullopt;
  Cells row(found.rows.front());
  const std::optional<Time> passed_at = row.maybe_time();
  return std::max(passed_at, row.maybe_time());
}

/// The attempts of the copies that are no longer parked. Its count is that of the copy with most.
void add_endpoints_attempts(const Work& work, const std::string& destination_id,
                            const MessageSummary& message, Standing& standing) {
  const auto [first, last] = numbers_for_copies_of(message.seq);
  std::map<Seq, int> counts;
  standing.history.clear();
  standing.attempts = 1;
  for (const Row& cells :
       work.query("reports/attempts_in_range", {destination_id, first, last}).rows) {
    Cells row(cells);
    const Seq copy = row.number();
    const auto is_it = [&](const Standing& one) {
      return one.destination == standing.destination && one.copy_seq == copy;
    };
    if (std::ranges::any_of(message.standings, is_it)) continue;
    standing.history.push_back({row.time(), row.text(), row.maybe_text()});
    standing.attempts = std::max(standing.attempts, ++counts[copy]);
  }
}

/// A first attempt that succeeds leaves no trace.
int count_attempts(const std::vector<PastAttempt>& history) {
  const auto resends = std::ranges::count(history, "resent", &PastAttempt::outcome);
  const bool went_at_once = history.empty() || history.front().outcome == "resent";
  return static_cast<int>(std::ssize(history) - resends) + (went_at_once ? 1 : 0);
}

}  // namespace

void Reports::add_histories(std::span<MessageSummary> messages,
                            const MaybeText& destination) const {
  std::map<MaybeText, std::string> with_endpoints;
  for (const RecordedDestination& one : destinations()) {
    if (traits_of(one.scheme).fans_out) with_endpoints[one.name] = one.id;
  }
  const Work work = engine_.begin_read();
  std::vector<Seq> seqs;
  for (const MessageSummary& message : messages) {
    seqs.push_back(message.seq);
    for (const Standing& standing : message.standings) {
      if (standing.copy_seq) seqs.push_back(*standing.copy_seq);
    }
  }
  std::map<std::pair<Seq, MaybeText>, std::vector<PastAttempt>> histories;
  for (const std::string& list : json_lists(seqs)) {
    for (const Row& cells :
         work.query("reports/attempts", {source_.name, destination, list}).rows) {
      Cells row(cells);
      std::vector<PastAttempt>& history = histories[{row.number(), row.maybe_text()}];
      history.push_back({row.time(), row.text(), row.maybe_text()});
    }
  }
  for (MessageSummary& message : messages) {
    for (Standing& standing : message.standings) {
      const auto found =
          histories.find({standing.copy_seq.value_or(message.seq), standing.destination});
      if (found != histories.end()) standing.history = found->second;
      const bool is_delivered = standing.state == "delivered";
      if (is_delivered) standing.attempts = count_attempts(standing.history);
      const auto fanned = with_endpoints.find(standing.destination);
      if (fanned != with_endpoints.end() && (is_delivered || standing.state == "partial"))
        add_endpoints_attempts(work, fanned->second, message, standing);
      if (is_delivered) standing.changed_at = delivered_by(work, message, standing);
    }
  }
}

}  // namespace postrider::detail
