#include "sources/log/fan_out/fanning_reader.hpp"

#include <algorithm>
#include <utility>

#include "ledger/endpoint_copies.hpp"
#include "message/endpoint_copy.hpp"
#include "message/header_of.hpp"
#include "sources/log/fan_out/origins.hpp"
#include "sources/log/fan_out/orphans.hpp"

namespace postrider::detail {
namespace {

/// Any query may throw, and a checkpoint follows. So whatever has left the log's reader counts as
/// unsettled here until the lane has it.
class FanningReader final : public SourceReader {
 public:
  FanningReader(std::unique_ptr<SourceReader> log, std::unique_ptr<EndpointReads> reads,
                Ledger& ledger, const Acquired& acquired)
      : log_(std::move(log)),
        reads_(std::move(reads)),
        ledger_(ledger),
        destination_id_(acquired.lease.destination_id),
        last_origin_parked_(origin_of(acquired.last_parked)),
        orphans_(*reads_, acquired.lease.claim.on_dead) {}

  void serve(const Destination& destination, const std::function<void()>& wake) override {
    customer_header_ = destination.endpoint.route;
    wake_ = wake;
    log_->serve(destination, wake);
  }

  std::optional<SourceRows> read(const Lease& lease, Budget budget, Instant now) override {
    if (origins_.has_waiting(false)) {
      read_ = {.cut_short = true};
    } else if (!read_log(lease, budget, now)) {
      return std::nullopt;
    }
    find_subscribers();
    const std::vector<PlannedCopy> copies = origins_.plan(budget);
    std::vector<SourceRow> rows = rows_for(copies);

    SourceRows read = std::exchange(read_, {});
    read.has_moved = origins_.give(copies) || read.has_moved;
    read.cut_short = read.cut_short || !origins_.waiting().empty();
    std::ranges::move(rows, std::back_inserter(read.rows));
    return read;
  }

  void prepare(Checkpoint& checkpoint) override {
    orphans_.add_to(checkpoint);  // first, since this is repeated if it throws
    const std::size_t unparked_by_lane = checkpoint.unparked.size();
    origins_.prepare(checkpoint);
    orphans_.note_parked(checkpoint);
    // After a rewind, the log may give an origin again that this lane has had as a parked row.
    for (const Copy& copy : checkpoint.copies)
      last_origin_parked_ = std::max(last_origin_parked_, origin_of(copy.seq));
    has_unparked_ = has_unparked_ || checkpoint.unparked.size() > unparked_by_lane;
    for (const SourceRow& row : read_.rows) checkpoint.unsettled.push_back(row.seq);
    std::ranges::sort(checkpoint.unsettled);
    log_->prepare(checkpoint);
  }

  void settle(const Checkpoint& checkpoint) override { log_->settle(checkpoint); }
  bool tend(Instant now) override { return log_->tend(now); }
  [[nodiscard]] std::size_t kept_bytes() const override { return log_->kept_bytes(); }

  void amend(ParkedRequest& request) override {
    for (const auto& [seq, replays] : origins_.parked()) request.in_memory.push_back(seq);
  }

  void revise(ParkedRows& read) override {
    // Origins that fall due faster than their copies go out stay in the ledger, and stay due.
    const bool has_room = !origins_.has_waiting(true) || !read.backlogs.empty();
    std::size_t first = 0;
    for (BacklogRead& backlog : read.backlogs) {
      const auto own = std::span(read.rows).subspan(first, backlog.rows);
      first += own.size();
      backlog.rows -= static_cast<std::size_t>(std::ranges::count_if(own, is_origin));
    }
    for (ParkedMessage& row : read.rows) {
      if (!is_origin(row)) {
        Message copy = *row.message;
        copy.headers[endpoint_header] = row.row_id;
        row.message = std::make_shared<const Message>(std::move(copy));
      } else if (has_room) {
        origins_.add({row.seq, row.message, row.age, true, row.replays});
        has_lines_ = has_lines_ || (row.message->key && row.state != ParkedState::delayed);
      } else {
        read.next_due_in = Duration::zero();
      }
    }
    if (std::erase_if(read.rows, is_origin) > 0) wake_();
  }

  void recall(const ParkedRequest& request, const ParkedRows& read) override {
    orphans_.recall(request, read);
  }

 private:
  static bool is_origin(const ParkedMessage& row) { return !is_endpoint_copy(row.seq); }

  [[nodiscard]] std::string_view customer_of(const OriginRow& origin) const {
    return header_of(*origin.message, customer_header_).value_or("");
  }

  /// The lane gets the rows that are not ready as they are, and parks those that it must.
  bool read_log(const Lease& lease, Budget budget, Instant now) {
    std::optional<SourceRows> read = log_->read(lease, budget, now);
    if (!read) return false;
    read_ = std::move(*read);
    for (const SourceRow& row : read_.rows) {
      if (row.message) origins_.add({row.seq, row.message, row.age});
    }
    std::erase_if(read_.rows, [](const SourceRow& row) { return row.message != nullptr; });
    read_.has_freed_lines = std::exchange(has_unparked_, false) && has_lines_;
    return true;
  }

  /// After the messages were read, so that it sees each endpoint that was committed with them.
  void find_subscribers() {
    std::map<Seq, OriginRow*> fresh;
    std::set<std::string> customers;
    std::vector<Seq> maybe_parked;
    for (OriginRow& origin : origins_.waiting()) {
      if (origin.subscribers) continue;
      fresh[origin.seq] = &origin;
      customers.emplace(customer_of(origin));
      if (origin.is_parked || origin.seq <= last_origin_parked_) maybe_parked.push_back(origin.seq);
    }
    if (fresh.empty()) return;
    const SubscribersByCustomer found = reads_->subscribers(customers);
    for (const auto& [seq, origin] : fresh) {
      origin->subscribers = found.find(customer_of(*origin))->second;
      origin->free_numbers = numbers_for_lanes_copies_of(seq);
    }
    for (ParkedCopy& copy : reads_->copies_of(maybe_parked)) {
      OriginRow& origin = *fresh.at(origin_of(copy.seq));
      origin.parked_for.insert(std::move(copy.endpoint));
      Range& free = origin.free_numbers;
      if (copy.seq <= free.last) free.first = std::max(free.first, copy.seq + 1);
    }
  }

  std::vector<SourceRow> rows_for(const std::vector<PlannedCopy>& copies) {
    std::vector<SourceRow> rows;
    std::set<std::string> keys;
    for (const PlannedCopy& copy : copies) {
      auto message =
          std::make_shared<const Message>(copy_for_endpoint(*copy.original, copy.endpoint));
      if (message->key) keys.insert(*message->key);
      rows.push_back({copy.seq, SourceRow::Kind::ready, std::move(message), copy.age});
    }
    if (keys.empty()) return rows;
    const std::vector<std::string> held =
        ledger_.look_up(destination_id_, {}, std::vector(keys.begin(), keys.end())).keys;
    keys = {held.begin(), held.end()};
    for (SourceRow& row : rows) {
      const std::optional<std::string> key = row.message->key;
      if (key && keys.contains(*key))
        row = {.seq = row.seq, .kind = SourceRow::Kind::held, .held_key = key};
    }
    return rows;
  }

  std::unique_ptr<SourceReader> log_;
  std::unique_ptr<EndpointReads> reads_;
  Ledger& ledger_;
  std::string destination_id_;
  Seq last_origin_parked_;  ///< no lane has parked a copy of a later message
  std::string customer_header_;
  std::function<void()> wake_;

  Origins origins_;
  Orphans orphans_;
  SourceRows read_;  ///< what the log has given, less the origins
  /// Origins are in lines only if the destination had another scheme when it parked them.
  bool has_lines_ = false;
  bool has_unparked_ = false;
};

}  // namespace

std::unique_ptr<SourceReader> fan_out(std::unique_ptr<SourceReader> log,
                                      std::unique_ptr<EndpointReads> reads, Ledger& ledger,
                                      const Acquired& acquired) {
  return std::make_unique<FanningReader>(std::move(log), std::move(reads), ledger, acquired);
}

}  // namespace postrider::detail
