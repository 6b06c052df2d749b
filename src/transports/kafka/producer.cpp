#include "transports/kafka/producer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include <postrider/errors.hpp>

#include "message/behind.hpp"
#include "message/route.hpp"
#include "net/broken.hpp"
#include "net/route_queue.hpp"
#include "transports/kafka/key_surveyor.hpp"
#include "transports/kafka/record_writer.hpp"
#include "transports/kafka/run_batches.hpp"

namespace postrider::kafka {
namespace {

using Kind = Outcome::Kind;
using net::Clock;

/// librdkafka says that all brokers are down as soon as one address of a host has failed.
constexpr auto time_to_come_up = std::chrono::milliseconds(300);

/// Event Hubs answers a request of over 1,046,528 bytes by hanging up, as Kafka does one over
/// `socket.request.max.bytes`. Only a record that is larger than librdkafka's batches can make one.
constexpr std::size_t batch_bytes = 1'000'000;
constexpr int hang_ups_to_reject = 3;
constexpr auto hang_ups_are_counted_every = std::chrono::milliseconds(100);

/// One record can earn these for its whole batch.
bool strikes_a_batch(rd_kafka_resp_err_t error) {
  return error == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE ||
         error == RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE ||
         error == RD_KAFKA_RESP_ERR_INVALID_RECORD || error == RD_KAFKA_RESP_ERR_INVALID_MSG;
}

/// The way to one topic.
struct Outlet {
  std::string name{};
  Topic handle{};
  net::RouteQueue queue{};
  bool is_being_surveyed = false;
  std::optional<KeyFinding> keys{};  ///< nothing until they are known
  bool is_named = false;             ///< in an outcome `delivered`
};

/// Of a run, only one parcel at a time goes this way, where it shares batches with other keys.
class Producer final : public net::Sender {
 public:
  Producer(Settings settings, const net::SenderContext& context)
      : settings_(std::move(settings)),
        topic_(settings_.topic),
        context_(context),
        writer_(settings_, context.waiter),
        batches_(settings_, context.waiter) {
    if (settings_.surveys_keys) surveyor_.emplace(settings_, context.waiter);
  }

  void exchange(net::Pending& pending) override {
    while (const Event event = client_.next_event()) {
      if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_DR) take_reports(event, pending);
      if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR) take_error(event);
    }
    if (!large_.empty() && client_.connections().hang_ups() >= hang_ups_to_reject) {
      reject_largest(pending);
    }
    if (down_by_ && (pending.empty() || Clock::now() >= *down_by_)) require_broker(pending);
    if (surveyor_) take_findings(pending);
    while (pending.may_send()) pending.send_next([&](const Parcel& one) { take(one, pending); });
    for (const auto& [topic, ticket, has_timed_out] : batches_.exchange(pending)) {
      if (has_timed_out) {
        pending.answer(ticket, outcome_of(RD_KAFKA_RESP_ERR__MSG_TIMED_OUT, topic));
      } else {
        send(outlets_.at(topic), ticket, pending);
      }
    }
  }

  void wait() override {
    context_.waiter.sleep(
        std::min(batches_.due_at(), large_.empty() ? down_by_.value_or(Clock::time_point::max())
                                                   : Clock::now() + hang_ups_are_counted_every));
  }

 private:
  // Whichever record is over the limit, the largest is. librdkafka would go on sending it.
  [[noreturn]] void reject_largest(net::Pending& pending) const {
    const auto& [ticket, bytes] =
        *std::ranges::max_element(large_, {}, [](const auto& one) { return one.second; });
    pending.answer(
        ticket,
        {Kind::rejected,
         fmt::format("the record is too large: the broker hangs up on its {} bytes", bytes)});
    throw net::Unavailable("the broker hung up on another record");
  }

  void require_broker(const net::Pending& pending) {
    down_by_.reset();
    const rd_kafka_metadata_t* found = nullptr;
    if (!pending.empty() && rd_kafka_metadata(client_.get(), 0, nullptr, &found, 1000) == 0) {
      return rd_kafka_metadata_destroy(found);
    }
    // A hang-up on a large record takes our question with it.
    if (!large_.empty() && client_.connections().logins() > logins_when_down_) return;
    // They were only queued, so their silence says nothing about them.
    if (!has_delivered_) throw net::Unavailable(trouble_);
    throw net::Broken(trouble_);
  }

  void take(const Parcel& parcel, net::Pending& pending) {
    const Outlet* const before = last_outlet_;
    if (before == nullptr || !is_one_topic_)
      last_outlet_ = &outlet_for(topic_.render(*parcel.message, context_.source));
    if (!parcel.follows) return send(*last_outlet_, parcel.ticket, pending);
    // An application's own `route_of` may give two topics one name.
    if (last_outlet_ != before) pending.answer(parcel.ticket, detail::outcome_behind());
  }

  void send(Outlet& outlet, net::Pending::Ticket ticket, net::Pending& pending) {
    outlet.queue.add(ticket);
    produce_waiting(outlet, pending);
  }

  Outlet& outlet_for(const std::string& topic) {
    if (const auto found = outlets_.find(topic); found != outlets_.end()) return found->second;
    if (std::string fault = topic_fault(topic); !fault.empty()) throw InvalidMessage(fault);
    return outlets_[topic] = {topic};
  }

  void produce_waiting(Outlet& outlet, net::Pending& pending) {
    if (surveyor_ && !outlet.keys) {
      if (!std::exchange(outlet.is_being_surveyed, true)) surveyor_->ask(outlet.name);
      return;
    }
    if (outlet.keys && outlet.keys->result == KeyFinding::Result::unfit) {
      return outlet.queue.answer_waiting(outcome_of(*outlet.keys), pending);
    }
    while (outlet.queue.may_send()) {
      const net::Pending::Ticket ticket = outlet.queue.send_next();
      if (auto refusal = produce(outlet, *pending.find(ticket))) {
        outlet.queue.answer(ticket, std::move(*refusal), pending);
      }
    }
  }

  void take_findings(net::Pending& pending) {
    using enum KeyFinding::Result;
    for (const KeyFinding& finding : surveyor_->take_findings()) {
      Outlet& outlet = outlets_.at(finding.topic);
      outlet.is_being_surveyed = false;
      if (finding.result == unread || finding.result == unreachable) {
        outlet.queue.answer_waiting(outcome_of(finding), pending);
      } else {
        outlet.keys = finding;
        produce_waiting(outlet, pending);
      }
    }
  }

  std::optional<Outcome> produce(Outlet& outlet, const Parcel& parcel) {
    const std::string& topic = outlet.name;
    if (!outlet.handle)
      outlet.handle.reset(rd_kafka_topic_new(client_.get(), topic.c_str(), nullptr));
    if (!outlet.handle) return outcome_of(rd_kafka_last_error(), topic);
    Record record(parcel, settings_);
    const std::size_t bytes = record.bytes;
    const rd_kafka_resp_err_t error = writer_.produce(outlet.handle, std::move(record));
    if (error == RD_KAFKA_RESP_ERR__FATAL) throw net::Broken("the producer has failed for good");
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return outcome_of(error, topic);
    if (bytes > batch_bytes) {
      if (large_.empty()) client_.connections().forget_hang_ups();
      large_.emplace(parcel.ticket, bytes);
    }
    return std::nullopt;
  }

  // The reports of one event are of one topic.
  void take_reports(const Event& event, net::Pending& pending) {
    Outlet* outlet = nullptr;
    while (const rd_kafka_message_t* const report = rd_kafka_event_message_next(event.get())) {
      const auto ticket = writer_.take(*report);
      if (outlet == nullptr) outlet = &outlets_.at(rd_kafka_topic_name(report->rkt));
      if (large_.erase(ticket) > 0) client_.connections().forget_hang_ups();
      if (report->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
        down_by_.reset();
        trouble_.clear();
        has_delivered_ = true;
        outlet->queue.answer(ticket, delivery_to(*outlet), pending);
        if (pending.is_followed(ticket)) go_on(*outlet, report->partition, ticket + 1, pending);
      } else if (strikes_a_batch(report->err)) {
        outlet->queue.answer_if_alone(ticket, outcome_of(report->err, outlet->name), pending);
      } else {
        outlet->queue.answer(ticket, outcome_of(report->err, outlet->name), pending);
      }
    }
    if (outlet != nullptr) produce_waiting(*outlet, pending);
  }

  void go_on(Outlet& outlet, std::int32_t partition, net::Pending::Ticket next,
             const net::Pending& pending) {
    if (batches_.wants(next, pending)) {
      batches_.add({outlet.name, partition}, next);
    } else {
      outlet.queue.add(next);
    }
  }

  void take_error(const Event& event) {
    std::string text = client_.read_error(event);
    const bool all_down = rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
    if (all_down && !down_by_) {
      down_by_ = Clock::now() + time_to_come_up;
      logins_when_down_ = client_.connections().logins();
    }
    if (!all_down || trouble_.empty()) trouble_ = std::move(text);
  }

  // A broker that lags, as after a restart, may deny a topic later, and that must drop no message.
  Outcome delivery_to(Outlet& outlet) const {
    if (is_one_topic_ || std::exchange(outlet.is_named, true)) return {Kind::delivered};
    return {.kind = Kind::delivered, .topic = outlet.name};
  }

  [[nodiscard]] Outcome outcome_of(const KeyFinding& finding) const {
    return {.kind = Kind::unavailable,
            .reason = finding.fault,
            .of_route = !is_one_topic_ && finding.result != KeyFinding::Result::unreachable};
  }

  [[nodiscard]] Outcome outcome_of(rd_kafka_resp_err_t error, std::string_view topic) const {
    const std::string reason = fmt::format("topic {:?}: {}", topic, rd_kafka_err2str(error));
    if (strikes_a_batch(error)) return {Kind::rejected, reason};
    switch (error) {
      case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
      case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
      case RD_KAFKA_RESP_ERR__UNKNOWN_PARTITION:
        return {.kind = is_one_topic_ ? Kind::unavailable : Kind::unroutable,
                .reason = fmt::format("there is no topic {:?}; create it", topic),
                .topic = std::string(topic)};
      case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
      case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
      case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
        return {.kind = Kind::unavailable, .reason = reason, .of_route = !is_one_topic_};
      default:
        // A partition without a leader or enough replicas is no fault of the messages for it.
        return {.kind = Kind::unavailable,
                .reason = trouble_.empty() ? reason : reason + "; " + trouble_,
                .of_route = !is_one_topic_ && client_.connections().is_connected() &&
                            error != RD_KAFKA_RESP_ERR__QUEUE_FULL &&
                            error != RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED};
    }
  }

  const Settings settings_;
  const detail::Route topic_;
  const bool is_one_topic_ = topic_.is_constant();
  const net::SenderContext& context_;
  RecordWriter writer_;
  const Client& client_ = writer_.client();
  RunBatches batches_;
  std::map<std::string, Outlet> outlets_;
  Outlet* last_outlet_ = nullptr;
  std::optional<KeySurveyor> surveyor_;
  std::map<net::Pending::Ticket, std::size_t> large_;  ///< the sizes that are over `batch_bytes`
  bool has_delivered_ = false;
  std::string trouble_;  ///< the last error of a connection since a delivery
  std::optional<Clock::time_point> down_by_;
  std::uint64_t logins_when_down_ = 0;
};

}  // namespace

std::unique_ptr<net::Sender> make_producer(const Settings& settings,
                                           const net::SenderContext& context) {
  return std::make_unique<Producer>(settings, context);
}

}  // namespace postrider::kafka
