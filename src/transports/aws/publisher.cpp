#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <utility>

#include <postrider/aws.hpp>
#include <postrider/errors.hpp>

#include "base/text.hpp"
#include "message/route.hpp"
#include "net/sender.hpp"
#include "transports/aws/client.hpp"
#include "transports/aws/probe.hpp"
#include "transports/aws/sns.hpp"
#include "transports/aws/sqs.hpp"

namespace postrider::aws {
namespace {

/// What a topic takes by default. A message that is larger goes alone.
constexpr std::size_t most_batch_bytes = std::size_t{256} * 1024;

/// A topic's last subscription may be deleted at any time. SNS allows 30 such questions a second.
constexpr auto trust_in_subscribers = std::chrono::seconds(10);

class Publisher final : public net::Sender {
 public:
  Publisher(SendSettings settings, const net::SenderContext& context)
      : settings_(std::move(settings)), context_(context) {}

  void exchange(net::Pending& pending) override {
    while (pending.may_send()) pending.send_next([this](const Parcel& one) { add(one); });
    client_.advance();
    for (; !batches_.empty() && client_.size() < Client::connections; batches_.pop_front()) {
      start(std::make_shared<Batch>(std::move(batches_.front())), pending);
    }
  }

  void wait() override { client_.wait(); }

 private:
  using SharedBatch = std::shared_ptr<Batch>;

  void add(const Parcel& parcel) {
    const Message& message = *parcel.message;
    std::string name = route_.render(message, context_.source);
    if (const std::string fault = place_.fault_of_name(name); !fault.empty()) {
      throw InvalidMessage(fmt::format("{}, unlike {:?}", fault, name));
    }
    Entry entry{parcel.ticket, Packet(parcel, settings_.first_attributes)};
    if (is_fifo(name)) {
      entry.group = to_token(message.key.value_or(message.id));
      entry.deduplication_id = to_token(net::deduplication_id(parcel, context_));
    }
    const std::size_t bytes = entry.packet.size();
    auto batch = std::ranges::find_if(batches_, [&](const Batch& one) {
      return !one.is_closed && one.name == name && one.entries.size() < most_entries &&
             one.bytes + bytes <= most_batch_bytes;
    });
    if (batch == batches_.end()) batch = batches_.insert(batch, {std::move(name)});
    batch->entries.push_back(std::move(entry));
    batch->bytes += bytes;
  }

  /// Of a topic that had subscribers, one batch asks again while the others go on.
  bool is_turn_to_ask(const std::string& topic) {
    const auto heard = heard_until_.find(topic);
    if (heard == heard_until_.end()) return true;
    const auto now = net::Clock::now();
    if (now < heard->second) return false;
    heard->second = now + trust_in_subscribers;
    return true;
  }

  void start(const SharedBatch& batch, net::Pending& pending) {
    if (place_.is_topic() && settings_.wants_subscriber && is_turn_to_ask(batch->name)) {
      return client_.start(sns::list_subscriptions(place_, batch->name),
                           [this, batch, &pending](const Reply& reply) {
                             take_subscriptions(std::move(*batch), reply, pending);
                           });
    }
    client_.start(
        place_.is_topic() ? sns::publish(place_, *batch) : sqs::send(settings_.access, *batch),
        [this, batch, &pending](const Reply& reply) { take(*batch, reply, pending); });
  }

  // SNS confirms a message that nobody subscribes to, and drops it.
  void take_subscriptions(Batch batch, const Reply& reply, net::Pending& pending) {
    if (std::optional<Fault> fault = sns::lack_of_subscriber(reply)) {
      if (fault->may_be_one_entrys()) fault->cause = Fault::Cause::refused;  // it had none
      heard_until_.erase(batch.name);
      return answer_all(batch, *fault, pending);
    }
    heard_until_[batch.name] = net::Clock::now() + trust_in_subscribers;
    batches_.push_front(std::move(batch));
  }

  void take(Batch& batch, const Reply& reply, net::Pending& pending) {
    if (reply.fault && reply.fault->may_be_one_entrys() && batch.entries.size() > 1) {
      for (Entry& entry : batch.entries) {
        batches_.push_back({.name = batch.name, .entries = {std::move(entry)}, .is_closed = true});
      }
      return;
    }
    if (reply.fault) return answer_all(batch, *reply.fault, pending);
    const Results results = place_.is_topic() ? sns::results_in(reply.body)
                                              : sqs::results_of_sending(reply.body, batch);
    const Fault unmentioned{Fault::Cause::silence, "the answer says nothing of the message"};
    for (std::size_t index = 0; index < batch.entries.size(); ++index) {
      const auto result = results.find(std::to_string(index));
      pending.answer(
          batch.entries[index].ticket,
          outcome_of(result == results.end() ? unmentioned : result->second, batch.name));
    }
  }

  void answer_all(const Batch& batch, const Fault& fault, net::Pending& pending) {
    for (const Entry& entry : batch.entries)
      pending.answer(entry.ticket, outcome_of(fault, batch.name));
  }

  // SQS also says of a queue that it does not exist if the caller may not see it.
  Outcome outcome_of(const std::optional<Fault>& fault, const std::string& name) {
    if (!fault) {
      const bool is_first = !route_.is_constant() && has_taken_.insert(name).second;
      return {.kind = Outcome::Kind::delivered, .topic = is_first ? name : ""};
    }
    Outcome outcome = fault->outcome(!route_.is_constant());
    if (fault->cause == Fault::Cause::absent) outcome.topic = name;
    if (fault->cause != Fault::Cause::unreachable && fault->cause != Fault::Cause::login) {
      outcome.reason = fmt::format("the {} {:?}: {}", place_.noun(), name, outcome.reason);
    }
    return outcome;
  }

  const SendSettings settings_;
  const Place& place_ = settings_.access.place;
  const detail::Route route_{place_.name};
  const net::SenderContext& context_;
  std::deque<Batch> batches_;                                  ///< those that wait for a connection
  std::map<std::string, net::Clock::time_point> heard_until_;  ///< when to ask each topic again
  std::set<std::string> has_taken_;
  Client client_{settings_.access, context_.waiter};
};

}  // namespace

Endpoint endpoint(const std::string& url, Envelope envelope) {
  const SendSettings settings = SendSettings::parse(url, read_environment());
  const Access& access = settings.access;
  return with_envelope(net::make_endpoint({.scheme = access.place.service,
                                           .broker = access.name(),
                                           .capacity = Client::connections * most_entries,
                                           .connect = net::connect_as<Publisher>(settings),
                                           .probe = std::bind_front(probe_sending, settings),
                                           .address = access.address,
                                           .route = access.route(),
                                           .routes = detail::RouteNames({access.place.name})}),
                       envelope);
}

}  // namespace postrider::aws
