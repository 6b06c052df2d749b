#include "relay/send_watch.hpp"

#include <utility>

#include "base/enumeration.hpp"

namespace postrider::detail {

SendWatch::SendWatch(std::string source, std::string destination, LaneMeter* meter)
    : source_(std::move(source)), destination_(std::move(destination)), meter_(meter) {}

void SendWatch::sent(std::span<const Parcel> parcels) {
  if (meter_ == nullptr && !is_tracing()) return;
  has_watched_ = true;
  const auto batch = std::make_shared<Dispatch>(Instant::clock::now(), parcels.size());
  Attempts started;
  for (const Parcel& parcel : parcels) {
    started.emplace(parcel.ticket, Attempt{batch, MessageSpan::send(*parcel.message, source_,
                                                                    destination_, parcel.attempt)});
  }
  const std::scoped_lock lock(mutex_);
  by_ticket_.merge(started);
}

void SendWatch::answered(std::span<const Receipt> receipts) {
  if (!has_watched_) return;
  const Instant now = Instant::clock::now();
  for (const auto& [ticket, outcome] : receipts) {
    const Attempts::node_type found = take(ticket);
    if (!found) continue;
    auto& [batch, span] = found.mapped();
    const bool delivered = outcome.kind == Outcome::Kind::delivered;
    if (!outcome.is_behind)
      span.end(delivered ? std::string_view() : entry_for(outcome_names, outcome.kind));
    if (meter_ == nullptr) continue;
    if (!outcome.is_behind) meter_->answered(outcome.kind, now - batch->sent_at);
    if (--batch->unanswered == 0) meter_->batch_answered(now - batch->sent_at);
  }
}

void SendWatch::abandon() {
  Attempts abandoned;  // their spans end with it, outside the lock
  const std::scoped_lock lock(mutex_);
  abandoned.swap(by_ticket_);
}

SendWatch::Attempts::node_type SendWatch::take(std::uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  return by_ticket_.extract(ticket);
}

}  // namespace postrider::detail
