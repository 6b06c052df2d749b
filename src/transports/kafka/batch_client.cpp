#include "transports/kafka/batch_client.hpp"

#include <fmt/core.h>

#include <array>
#include <optional>
#include <tuple>
#include <utility>

#include "net/broken.hpp"

namespace postrider::kafka {
namespace {

/// For the record that this thread is producing, until librdkafka has asked for it.
thread_local std::optional<std::int32_t> wanted_partition;

// While it lacks the metadata, librdkafka puts records aside, and later asks for their partitions
// one by one on a thread of its own. They must then fail, so they get one that does not exist.
std::int32_t place_record(const rd_kafka_topic_t* /*topic*/, const void* /*key*/,
                          std::size_t /*key_size*/, std::int32_t partitions, void* /*of_topic*/,
                          void* /*of_record*/) {
  return std::exchange(wanted_partition, std::nullopt).value_or(partitions);
}

void keep_batches_whole(rd_kafka_conf_t* configuration) {
  constexpr std::array<std::pair<const char*, const char*>, 7> settings{
      {{"message.timeout.ms", "0"},
       {"batch.num.messages", "1000000"},
       {"batch.size", "1000000000"},
       {"message.max.bytes", "1000000000"},
       {"linger.ms", "0"},
       {"sticky.partitioning.linger.ms", "0"},
       {"queuing.strategy", "fifo"}}};
  for (const auto& [name, value] : settings) {
    if (rd_kafka_conf_set(configuration, name, value, nullptr, 0) != RD_KAFKA_CONF_OK)
      throw net::Broken(fmt::format("librdkafka {} refuses {}", rd_kafka_version_str(), name));
  }
  rd_kafka_topic_conf_set_partitioner_cb(rd_kafka_conf_get_default_topic_conf(configuration),
                                         place_record);
}

}  // namespace

BatchClient::BatchClient(const Settings& settings, const net::Waiter& waiter)
    : writer_(settings, waiter, keep_batches_whole) {}

bool BatchClient::begin(const Partition& partition) {
  TopicState& topic = topics_[partition.topic];
  if (!topic.handle)
    topic.handle.reset(
        rd_kafka_topic_new(writer_.client().get(), partition.topic.c_str(), nullptr));
  open_ = partition;
  open_topic_ = &topic;
  open_state_ = &states_[partition];
  if (!topic.handle || topic.awaits_metadata || !set_paused(true)) return false;
  // Only a record for a partition that is not paused has its leader connected at once.
  return open_state_->is_connected || set_paused(false);
}

bool BatchClient::add(Record record) {
  if (!open_state_->is_connected && open_state_->unreported > 0) return false;
  wanted_partition = open_.number;
  const rd_kafka_resp_err_t error = writer_.produce(open_topic_->handle, std::move(record));
  const bool is_put_aside = std::exchange(wanted_partition, std::nullopt).has_value();
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return false;
  open_topic_->awaits_metadata = is_put_aside;
  if (!is_put_aside) ++open_state_->unreported;
  return !is_put_aside;
}

void BatchClient::send() {
  if (!set_paused(false)) throw net::Broken("the partition is gone");
  rd_kafka_flush(writer_.client().get(), 0);  // resuming wakes nobody
}

bool BatchClient::set_paused(bool is_paused) {
  const std::unique_ptr<rd_kafka_topic_partition_list_t,
                        Destroy<rd_kafka_topic_partition_list_destroy>>
      list(rd_kafka_topic_partition_list_new(1));
  const rd_kafka_topic_partition_t* const one =
      rd_kafka_topic_partition_list_add(list.get(), open_.topic.c_str(), open_.number);
  const auto change = is_paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions;
  return change(writer_.client().get(), list.get()) == RD_KAFKA_RESP_ERR_NO_ERROR &&
         one->err == RD_KAFKA_RESP_ERR_NO_ERROR;
}

std::vector<BatchClient::Result> BatchClient::take_results() {
  std::vector<Result> results;
  while (const Event event = writer_.client().next_event()) {
    if (rd_kafka_event_type(event.get()) == RD_KAFKA_EVENT_ERROR)
      std::ignore = writer_.client().read_error(event);
    if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_DR) continue;
    auto found = states_.end();
    while (const rd_kafka_message_t* const report = rd_kafka_event_message_next(event.get())) {
      writer_.take(*report);
      if (report->partition == RD_KAFKA_PARTITION_UA) {
        topics_.at(rd_kafka_topic_name(report->rkt)).awaits_metadata = false;
        continue;
      }
      // The reports of one event are of one topic.
      if (found == states_.end() || found->first.number != report->partition)
        found = states_.find({rd_kafka_topic_name(report->rkt), report->partition});
      if (found == states_.end()) throw net::Broken("a record has left its partition");
      State& state = found->second;
      state.has_failed = state.has_failed || report->err != RD_KAFKA_RESP_ERR_NO_ERROR;
      if (--state.unreported > 0) continue;
      state.is_connected = !std::exchange(state.has_failed, false);
      results.push_back({found->first, state.is_connected});
    }
  }
  return results;
}

}  // namespace postrider::kafka
