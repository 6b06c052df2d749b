#include <fmt/format.h>

#include <deque>
#include <set>
#include <utility>

#include <postrider/errors.hpp>
#include <postrider/kafka.hpp>

#include "base/text.hpp"
#include "message/route.hpp"
#include "message/wire.hpp"
#include "net/broken.hpp"
#include "net/receiving.hpp"
#include "transports/kafka/client.hpp"

namespace postrider::kafka {
namespace {

using Partitions = std::unique_ptr<rd_kafka_topic_partition_list_t,
                                   Destroy<rd_kafka_topic_partition_list_destroy>>;

constexpr std::size_t most_unhandled = 100;
constexpr auto time_to_leave = std::chrono::seconds(3);

std::string copy_of(const void* bytes, std::size_t size) {
  return bytes == nullptr ? std::string() : std::string(static_cast<const char*>(bytes), size);
}

Message read_record(const rd_kafka_message_t& record) {
  Headers headers;
  rd_kafka_headers_t* list = nullptr;
  if (rd_kafka_message_headers(&record, &list) == RD_KAFKA_RESP_ERR_NO_ERROR) {
    const char* name = nullptr;
    const void* value = nullptr;
    std::size_t size = 0;
    for (std::size_t at = 0; rd_kafka_header_get_all(list, at, &name, &value, &size) == 0; ++at) {
      headers.insert_or_assign(name, copy_of(value, size));
    }
  }
  // The header is there if the record's key is a converter's.
  if (record.key != nullptr)
    headers.emplace(detail::wire::key, copy_of(record.key, record.key_len));
  Message message = detail::wire::to_message(
      std::move(headers), copy_of(record.payload, record.len), rd_kafka_topic_name(record.rkt));
  const std::int64_t written_ms = rd_kafka_message_timestamp(&record, nullptr);
  if (message.occurred_at == Time()) message.occurred_at = detail::wire::time_from(written_ms);
  return message;
}

/// A member of a group. It stores an offset once that record is handled, and librdkafka commits
/// what is stored: each second, before it gives a partition up, and on leaving.
///
/// Records of a partition that was taken away are still handled, in order. The new owner then finds
/// them in the inbox, so nobody has to wait for a rebalance.
class Member {
 public:
  Member(const Settings& settings, net::Receiving& receiving, bool is_watched)
      : receiving_(receiving), is_watched_(is_watched), client_(settings, receiving.waiter()) {}

  void run(const std::set<std::string>& topics) {
    const Partitions wanted(rd_kafka_topic_partition_list_new(0));
    for (const std::string& topic : topics) {
      rd_kafka_topic_partition_list_add(wanted.get(), topic.c_str(), RD_KAFKA_PARTITION_UA);
    }
    if (const auto error = rd_kafka_subscribe(client_.get(), wanted.get())) {
      throw net::Broken(rd_kafka_err2str(error));
    }
    receiving_.subscribed();
    while (!receiving_.waiter().stopped()) {
      store_offsets();
      take_events();
      judge_trouble();
      // A poll also tells the group that we are alive.
      receiving_.waiter().sleep(net::Clock::now() + std::chrono::milliseconds(500));
    }
    store_offsets();
    leave();
  }

 private:
  struct Place {
    std::string topic{};
    std::int32_t partition = 0;
    std::int64_t offset = 0;
  };

  void take_events() {
    while (unhandled_.size() < most_unhandled && !receiving_.is_full()) {
      const Event event = client_.next_event();
      if (!event) return;
      if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR) {
        warn(client_.read_error(event));
      } else if (const rd_kafka_message_t* record = rd_kafka_event_message_next(event.get())) {
        take(*record);
      }
    }
  }

  void take(const rd_kafka_message_t& record) {
    if (record.err != RD_KAFKA_RESP_ERR_NO_ERROR) return warn(rd_kafka_err2str(record.err));
    unhandled_.push_back({rd_kafka_topic_name(record.rkt), record.partition, record.offset});
    // With the time, since a topic that is made anew uses its offsets again.
    receiving_.add({.message = read_record(record),
                    .topic = unhandled_.back().topic,
                    .place = fmt::format("{} {} {}", record.partition, record.offset,
                                         rd_kafka_message_timestamp(&record, nullptr))});
  }

  // librdkafka tells of errors that do no harm too, and never of a recovery.
  void judge_trouble() {
    if (error_.empty() || !is_watched_) return;
    if (is_served()) error_.clear();
    receiving_.report_trouble(error_);
  }

  /// Whether a broker answers, and we have partitions to read.
  [[nodiscard]] bool is_served() const {
    rd_kafka_topic_partition_list_t* assigned = nullptr;
    rd_kafka_assignment(client_.get(), &assigned);
    const Partitions partitions(assigned);
    if (!partitions || partitions->cnt == 0) return false;
    const rd_kafka_metadata_t* found = nullptr;
    const auto error = rd_kafka_metadata(client_.get(), 0, nullptr, &found, 1000);
    const Metadata owner(found);
    return error == RD_KAFKA_RESP_ERR_NO_ERROR;
  }

  void store_offsets() {
    const Partitions next(rd_kafka_topic_partition_list_new(0));
    for (std::size_t left = receiving_.take_handled(); left > 0; --left, unhandled_.pop_front()) {
      const auto& [topic, partition, offset] = unhandled_.front();
      rd_kafka_topic_partition_list_add(next.get(), topic.c_str(), partition)->offset = offset + 1;
    }
    // It refuses the partitions that are no longer ours.
    if (next->cnt > 0) rd_kafka_offsets_store(client_.get(), next.get());
  }

  // Closing in the usual way would wait for a broker that is down.
  void leave() {
    const auto deadline = net::Clock::now() + time_to_leave;
    rd_kafka_error_destroy(rd_kafka_consumer_close_queue(client_.get(), client_.queue()));
    while (rd_kafka_consumer_closed(client_.get()) == 0 && net::Clock::now() < deadline) {
      const Event ignored(rd_kafka_queue_poll(client_.queue(), 10));
    }
  }

  void warn(const std::string& error) {
    receiving_.warn_sparingly("cannot receive everything, and keeps trying", error);
    error_ = error;
  }

  net::Receiving& receiving_;
  bool is_watched_;    ///< somebody wants to hear of trouble
  std::string error_;  ///< the last, until all works again
  Client client_;
  std::deque<Place> unhandled_;
};

net::Receiving::Feed feed_for(Settings settings, const Subscription& subscription) {
  if (settings.given.emplace("group.id", subscription.consumer).first->second.empty()) {
    throw ConfigError("name the consumer, or give the URL a group.id");
  }
  std::set<std::string> topics;
  for (const std::string& route : detail::split_list(settings.topic)) {
    topics.merge(detail::Route(route).for_types(subscription.types));
    if (subscription.wants_other_types && !detail::Route(route).is_constant()) {
      throw ConfigError(
          "the Kafka URL does not say which topics to read; add ?topic=NAME, or list the types "
          "without a *");
    }
  }
  if (topics.empty()) throw ConfigError("the URL names no topic");
  for (const std::string& topic : topics) {
    const bool is_pattern = topic.starts_with('^');
    if (!is_pattern && !topic_fault(topic).empty()) throw ConfigError(topic_fault(topic));
  }
  const auto receive = [settings, topics, &subscription](net::Receiving& receiving) {
    Member(settings, receiving, subscription.on_trouble != nullptr).run(topics);
  };
  return {settings.broker, fmt::to_string(fmt::join(topics, ",")), receive,
          fmt::format("{} as the group {}", settings.topic, settings.given.at("group.id"))};
}

std::string probe_topics(Settings settings, const net::Waiter& waiter) {
  settings.given.erase("group.id");
  const std::set<std::string> present = Client(settings, waiter).list_topics();
  for (const std::string& topic : detail::split_list(settings.topic)) {
    if (topic_fault(topic).empty() && !present.contains(topic)) {
      throw Error(fmt::format("there is no topic {:?}; create it", topic));
    }
  }
  return "the login works";
}

}  // namespace

std::unique_ptr<Receiver> receiver(const std::string& url) {
  const Settings settings = Settings::parse(url, RD_KAFKA_CONSUMER, "{type}");
  std::string address = fmt::format("kafka {} topic={}", settings.address, settings.topic);
  if (settings.given.contains("group.id")) address += " group.id=" + settings.given.at("group.id");
  return net::make_receiver({settings.broker, address, std::bind_front(feed_for, settings),
                             std::bind_front(probe_topics, settings)});
}

}  // namespace postrider::kafka
