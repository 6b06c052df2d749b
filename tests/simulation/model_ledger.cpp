#include "simulation/model_ledger.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace postrider::simulation {

using detail::Claim;
using detail::Lease;
using detail::Position;

ModelLedger::ModelLedger(Timeline& time, Witness& witness, ModelOutbox& outbox,
                         detail::DestinationRecord destination, std::function<void()> on_checkpoint)
    : time_(time),
      witness_(witness),
      outbox_(outbox),
      destination_(std::move(destination)),
      on_checkpoint_(std::move(on_checkpoint)),
      state_{.parked = {time, outbox}} {
  state_.positions.resize(static_cast<std::size_t>(destination_.lanes));
}

void ModelLedger::record(std::span<const detail::WantedDestination> wanted,
                         detail::RecordMode mode) {
  for (const auto& changed : plan_records({&destination_, 1}, wanted, mode).change) {
    if (changed.lanes != destination_.lanes) state_.sick_routes.clear();
    destination_ = changed;
    state_.positions.assign(static_cast<std::size_t>(changed.lanes), shared_by(state_.positions));
    finish_operator_change();
  }
}

detail::Candidates ModelLedger::stand(const Claim& claim) {
  candidacies_[claim.lane][claim.relay] = time_.now() + claim.ttl;
  detail::Candidates candidates{.operator_changes = operator_changes_};
  for (const auto& [relay, expires_at] : candidacies_[claim.lane]) {
    if (expires_at > time_.now()) candidates.relays.push_back(relay);
  }
  return candidates;
}

void ModelLedger::withdraw(const Claim& claim) {
  candidacies_[claim.lane].erase(claim.relay);
  if (leases_[claim.lane].relay == claim.relay) leases_.erase(claim.lane);
}

std::optional<detail::Acquired> ModelLedger::acquire(const Claim& claim) {
  require_same(destination_, claim.destination);
  if (paused_) return std::nullopt;
  detail::Acquired acquired{
      .lease = {claim},
      .position = state_.positions.at(static_cast<std::size_t>(claim.lane)),
      .last_parked = parked().rows().empty() ? 0 : parked().rows().rbegin()->first};
  if (claim.as_guest) {
    auditor_.begin_term(claim);  // or it goes on with one, which looks the same
    return acquired;
  }

  Holder& holder = leases_[claim.lane];
  const bool is_anothers = !holder.relay.empty() && holder.relay != claim.relay;
  if (is_anothers && holder.expires_at > time_.now()) return std::nullopt;
  if (is_anothers) witness_.reached("takeover");
  auditor_.begin_term(claim);
  holder = {claim.relay, std::to_string(++tokens_), time_.now() + claim.ttl};
  acquired.lease.token = holder.token;
  return acquired;
}

bool ModelLedger::holds(const Lease& lease) const {
  const auto holder = leases_.find(lease.claim.lane);
  return holder != leases_.end() && holder->second.token == lease.token;
}

bool ModelLedger::renew(const Lease& lease) {
  if (holds(lease)) leases_[lease.claim.lane].expires_at = time_.now() + lease.claim.ttl;
  return holds(lease);
}

std::optional<Lease> ModelLedger::fence(const Lease& lease) {
  if (!renew(lease)) return std::nullopt;
  witness_.reached("lane kept after a failure");
  return Lease{lease.claim, leases_[lease.claim.lane].token = std::to_string(++tokens_)};
}

void ModelLedger::release(const Lease& lease) {
  if (holds(lease)) leases_.erase(lease.claim.lane);
}

Seq ModelLedger::lane_number(Seq seq, const Message& message) {
  return message.key ? std::accumulate(message.key->begin(), message.key->end(), 0) : seq;
}

int ModelLedger::lane_of(Seq seq, const Message& message) const {
  return static_cast<int>(lane_number(seq, message) % destination_.lanes);
}

ModelParked::InLane ModelLedger::in_lane_of(const Lease& lease) const {
  return [this, lane = lease.claim.lane](Seq seq, const Message& message) {
    return lane_of(seq, message) == lane;
  };
}

std::optional<detail::ParkedRows> ModelLedger::read_parked(const Lease& lease,
                                                           const detail::ParkedRequest& request) {
  if (!holds(lease)) return std::nullopt;
  detail::ParkedRows read = parked().read(request, in_lane_of(lease));
  auditor_.note_read(request, read);
  return read;
}

detail::StoredRoutes ModelLedger::read_routes(const Lease& lease) {
  detail::StoredRoutes stored{.backlogs = parked().backlogs(in_lane_of(lease))};
  for (const auto& [owner, sickness] : state_.sick_routes) {
    if (owner.first != lease.claim.lane) continue;
    stored.sick.emplace_back(sickness.route).lasted =
        std::chrono::floor<Duration>(time_.now() - sickness.since);
  }
  return stored;
}

void ModelLedger::store_routes(int lane, const detail::Checkpoint& checkpoint) {
  for (const std::string& name : checkpoint.recovered_routes)
    state_.sick_routes.erase({lane, name});
  for (const SickRoute& route : checkpoint.sick_routes) {
    state_.sick_routes
        .try_emplace({lane, route.name}, Sickness{.since = time_.now() - route.lasted})
        .first->second.route = route;
  }
}

detail::Holdings ModelLedger::look_up(const std::string& /*id*/,
                                      std::span<const std::string> row_ids,
                                      std::span<const std::string> keys) {
  detail::Holdings holdings;
  for (const auto& [seq, row] : parked().rows()) {
    if (std::ranges::count(row_ids, row.parked.row_id) == 0) continue;
    holdings.rows.push_back({row.parked.row_id, row.parked.digest});
    const ModelOutbox::StoredRow* const present = outbox_.find(row.parked.row_id);
    if (present != nullptr && *present->message != *row.parked.message)
      witness_.reached("id of a parked row used again");
  }
  std::ranges::copy_if(keys, std::back_inserter(holdings.keys),
                       [this](const std::string& key) { return parked().holds(key); });
  return holdings;
}

bool ModelLedger::checkpoint(const Lease& lease, const detail::Checkpoint& checkpoint) {
  if (!holds(lease) && !lease.claim.as_guest) {
    witness_.reached("checkpoint fenced off");
    return false;
  }
  if (lease.claim.as_guest && !checkpoint.parked.empty()) witness_.reached("parked by a guest");
  if (!checkpoint.copies.empty()) {
    flush();
  } else if (!durable_) {
    durable_ = state_;
  }
  auditor_.before(lease.claim, checkpoint);
  park(state_.parked, checkpoint, lease.claim.on_dead);
  auditor_.after(lease.claim, checkpoint);
  store_routes(lease.claim.lane, checkpoint);
  state_.positions.at(static_cast<std::size_t>(lease.claim.lane)) =
      with_pages(lease.claim.lane, checkpoint.position);
  witness_.require(!outbox_.may_fill_through(checkpoint.closed_through),
                   "a gap was closed while its writer was open");
  on_checkpoint_();
  return true;
}

// An operator's change ends the lease, and the next holder's first checkpoint keeps no page.
Position ModelLedger::with_pages(int lane, const Position& position) {
  std::map<Seq, std::vector<detail::Range>>& pages = gap_pages_[lane];
  if (!position.keeps_other_pages) pages.clear();
  for (const auto& [last, gaps] : position.pages) pages[last] = gaps;
  if (!position.pages.empty()) witness_.reached("gaps in pages");
  detail::RangeSet all(position.gaps);
  for (const auto& [last, gaps] : pages) {
    for (const detail::Range gap : gaps) all.add(gap);
  }
  return {position.high, all.ranges()};
}

bool ModelLedger::keeps_durably(const std::string& id) const {
  return parked().has_message(id) && (!durable_ || durable_->parked.has_message(id));
}

bool ModelLedger::covers(Seq seq, const Message& message) const {
  return state_.positions[static_cast<std::size_t>(lane_of(seq, message))].covers(seq);
}

bool ModelLedger::covers_the_log() const {
  return std::ranges::all_of(
      outbox_.rows(), [this](const auto& row) { return covers(row.first, *row.second.message); });
}

bool ModelLedger::is_idle(const detail::DestinationRecord& /*destination*/) {
  const auto is_due = [this](const auto& entry) {
    return entry.second.due_at && *entry.second.due_at <= time_.now();
  };
  return paused_ || (std::ranges::none_of(parked().rows(), is_due) && covers_the_log());
}

void ModelLedger::crash() {
  if (durable_) witness_.reached("checkpoint lost in a crash");
  if (durable_) state_ = *std::exchange(durable_, std::nullopt);
  auditor_.check_rows();
  leases_.clear();
  candidacies_.clear();
}

void ModelLedger::finish_operator_change() {
  leases_.clear();
  flush();
}

void ModelLedger::set_paused(bool paused) {
  paused_ = paused;
  finish_operator_change();
}

void ModelLedger::rewind(Seq high) {
  for (Position& position : state_.positions) {
    position = detail::shared_by({{position, Position{std::max(high, outbox_.pruned_through())}}});
  }
  finish_operator_change();
}

void ModelLedger::replay(Seq seq) {
  Fact& fact = witness_.at(parked().rows().at(seq).parked.message->id);
  time_.trace("an operator replays ", fact.message.id);
  fact.awaits_replay = true;
  detail::replay(state_.parked, {&seq, 1});
  ++operator_changes_;
  flush();
}

void ModelLedger::discard(Seq seq) {
  witness_.at(parked().rows().at(seq).parked.message->id).discarded = true;
  detail::discard(state_.parked, {&seq, 1});
  ++operator_changes_;
  flush();
}

void ModelLedger::prune() {
  const Position shared = shared_by(state_.positions);
  outbox_.prune_through(shared.gaps.empty() ? shared.high : shared.gaps.front().first - 1);
  flush();
}

}  // namespace postrider::simulation
