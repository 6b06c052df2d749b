#pragma once

#include <memory>
#include <set>
#include <string>

#include "net/waiter.hpp"
#include "transports/kafka/connection_watch.hpp"
#include "transports/kafka/settings.hpp"

namespace postrider::kafka {

using Event = std::unique_ptr<rd_kafka_event_t, Destroy<rd_kafka_event_destroy>>;
using Topic = std::unique_ptr<rd_kafka_topic_t, Destroy<rd_kafka_topic_destroy>>;
using Metadata = std::unique_ptr<const rd_kafka_metadata_t, Destroy<rd_kafka_metadata_destroy>>;

/// A producer or a consumer, whose events wake a Waiter. librdkafka connects by itself.
class Client {
 public:
  /// Has the last word on the settings.
  using Adjust = void (*)(rd_kafka_conf_t*);

  /// The first two must outlive it. `lent` is kept until librdkafka has ended, which may be after
  /// the destructor. Throws Broken.
  Client(const Settings& settings, const net::Waiter& waiter, Adjust adjust = nullptr,
         std::shared_ptr<const void> lent = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  [[nodiscard]] rd_kafka_t* get() const { return handle_; }
  [[nodiscard]] rd_kafka_queue_t* queue() const { return queue_; }
  [[nodiscard]] ConnectionWatch& connections() const { return *connections_; }

  /// Null if there is none. The next wakes the waiter only once this has been seen.
  [[nodiscard]] Event next_event() const { return Event(rd_kafka_queue_poll(queue_, 0)); }

  /// The text of an error event. Throws Broken for one that the client cannot get over.
  [[nodiscard]] std::string read_error(const Event& event) const;

  /// The names of all topics. Throws Error if no broker answers.
  [[nodiscard]] std::set<std::string> list_topics() const;

 private:
  const Settings& settings_;
  std::shared_ptr<const void> lent_;
  std::shared_ptr<ConnectionWatch> connections_ = std::make_shared<ConnectionWatch>();
  rd_kafka_t* handle_ = nullptr;
  rd_kafka_queue_t* queue_ = nullptr;
};

}  // namespace postrider::kafka
