#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "transports/kafka/record_writer.hpp"

namespace postrider::kafka {

struct Partition {
  std::string topic{};
  std::int32_t number = 0;

  auto operator<=>(const Partition&) const = default;
};

/// A producer whose records for a partition go out as exactly one batch, which Kafka stores whole
/// or not at all.
///
/// Nothing less keeps a record from passing an earlier one. When a batch is refused or times out,
/// even the idempotent producer goes on with the next, and a broker that does not know the producer
/// takes any sequence number. So this client has no limit or timeout that could cut a batch in two,
/// and a partition is paused while its batch is put together.
class BatchClient {
 public:
  struct Result {
    Partition partition{};
    bool is_stored = false;
  };

  /// As for Client. After an exception from any of its functions, it can only be destroyed.
  BatchClient(const Settings& settings, const net::Waiter& waiter);

  /// For a partition whose last batch has its result. False if none can be made now.
  bool begin(const Partition& partition);
  /// False if the batch does not take it. It must then be sent as it is.
  bool add(Record record);
  void send();

  std::vector<Result> take_results();

 private:
  struct TopicState {
    Topic handle{};
    bool awaits_metadata = false;  ///< a record is put aside, and fails once that has come
  };
  struct State {
    std::size_t unreported = 0;
    bool has_failed = false;
    bool is_connected = false;  ///< as far as its last batch has shown
  };

  bool set_paused(bool is_paused);

  RecordWriter writer_;
  std::map<std::string, TopicState> topics_;
  std::map<Partition, State> states_;
  Partition open_;
  State* open_state_ = nullptr;
  TopicState* open_topic_ = nullptr;
};

}  // namespace postrider::kafka
