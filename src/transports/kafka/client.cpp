#include "transports/kafka/client.hpp"

#include <syslog.h>

#include <fmt/core.h>

#include <array>
#include <future>
#include <span>
#include <thread>
#include <utility>

#include <postrider/errors.hpp>

#include "base/log.hpp"
#include "net/broken.hpp"

namespace postrider::kafka {
namespace {

constexpr int first_with_strict_scram = 0x02060100;

// Errors come as events too, so this is mostly for `debug=…`. Only here is a reset offset told.
void log_line(const rd_kafka_t* /*client*/, int level, const char* area, const char* text) {
  if (level <= LOG_WARNING && std::string_view(area) == "OFFSET") {
    return detail::log({LogLevel::error,
                        "Kafka lacks the offset where this group had stopped. Its retention may "
                        "have deleted records that were not read",
                        {{"text", text}}});
  }
  detail::log({LogLevel::debug, "librdkafka says", {{"text", text}}});
}

void wake(rd_kafka_t* /*client*/, void* waiter) { static_cast<const net::Waiter*>(waiter)->wake(); }

}  // namespace

Client::Client(const Settings& settings, const net::Waiter& waiter, Adjust adjust,
               std::shared_ptr<const void> lent)
    : settings_(settings), lent_(std::move(lent)) {
  const bool produces = settings.role == RD_KAFKA_PRODUCER;
  Configuration configuration = settings.configuration();
  if (adjust != nullptr) adjust(configuration.get());
  rd_kafka_conf_set_log_cb(configuration.get(), log_line);
  rd_kafka_conf_set_events(configuration.get(),
                           RD_KAFKA_EVENT_ERROR | (produces ? RD_KAFKA_EVENT_DR : 0));
  connections_->install(configuration.get());
  std::array<char, 512> error{};
  handle_ = rd_kafka_new(settings.role, configuration.get(), error.data(), error.size());
  if (handle_ == nullptr) throw net::Broken(error.data());
  [[maybe_unused]] const auto* const owned_by_the_client = configuration.release();

  const bool is_member = !produces && settings.given.contains("group.id");
  if (is_member) rd_kafka_poll_set_consumer(handle_);
  queue_ = is_member ? rd_kafka_queue_get_consumer(handle_) : rd_kafka_queue_get_main(handle_);
  rd_kafka_queue_cb_event_enable(queue_, wake, const_cast<net::Waiter*>(&waiter));
}

Client::~Client() {
  if (settings_.role == RD_KAFKA_PRODUCER) {
    rd_kafka_purge(handle_, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    while (next_event()) {
    }
  }
  rd_kafka_queue_cb_event_enable(queue_, nullptr, nullptr);
  rd_kafka_queue_destroy(queue_);
  // This waits for name lookups, and for a silent broker to answer a commit.
  std::packaged_task destroy(
      [handle = handle_, in_use_until_then = std::pair(connections_, lent_)] {
        rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
      });
  const std::future<void> destroyed = destroy.get_future();
  std::thread(std::move(destroy)).detach();
  destroyed.wait_for(std::chrono::seconds(2));
}

std::set<std::string> Client::list_topics() const {
  const rd_kafka_metadata_t* found = nullptr;
  // Asking for one topic could create it.
  if (const auto error = rd_kafka_metadata(handle_, 1, nullptr, &found, 5000)) {
    const Event cause = next_event();
    throw Error(cause ? read_error(cause) : rd_kafka_err2str(error));
  }
  const Metadata owner(found);
  std::set<std::string> topics;
  for (const auto& topic : std::span(found->topics, static_cast<std::size_t>(found->topic_cnt))) {
    topics.insert(topic.topic);
  }
  return topics;
}

std::string Client::read_error(const Event& event) const {
  std::string text = rd_kafka_event_error_string(event.get());
  if (rd_kafka_event_error_is_fatal(event.get()) != 0) throw net::Broken(text);
  if (rd_kafka_event_error(event.get()) == RD_KAFKA_RESP_ERR__AUTHENTICATION &&
      text.find("SCRAM") != std::string::npos && rd_kafka_version() < first_with_strict_scram) {
    text += fmt::format(". SCRAM against Kafka 4 needs librdkafka 2.6.1, and this is {}",
                        rd_kafka_version_str());
  }
  return text;
}

}  // namespace postrider::kafka
