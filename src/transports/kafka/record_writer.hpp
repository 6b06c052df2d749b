#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <postrider/transport.hpp>

#include "transports/kafka/client.hpp"

namespace postrider::kafka {

/// A parcel's key and headers as Kafka gets them.
struct Record {
  Record(const Parcel& sent, const Settings& settings);

  const Parcel& parcel;
  std::optional<std::string> converted_key;
  std::unique_ptr<rd_kafka_headers_t, Destroy<rd_kafka_headers_destroy>> headers;
  std::size_t bytes;  ///< in a batch, at most
};

/// A client that produces. It lends each payload to librdkafka, and keeps it for as long as that
/// may read it: until its report, or else until the client has ended, which may take long.
class RecordWriter {
 public:
  /// As for Client.
  RecordWriter(const Settings& settings, const net::Waiter& waiter, Client::Adjust adjust = nullptr)
      : client_(settings, waiter, adjust, loans_) {}

  [[nodiscard]] const Client& client() const { return client_; }

  rd_kafka_resp_err_t produce(const Topic& topic, Record record);

  /// Call it once for each delivery report. Returns the ticket.
  std::uint64_t take(const rd_kafka_message_t& report);

 private:
  struct Loan {
    std::uint64_t ticket = 0;
    std::shared_ptr<const Message> message{};
  };

  std::shared_ptr<std::deque<Loan>> loans_ = std::make_shared<std::deque<Loan>>();
  std::vector<Loan*> unused_;
  Client client_;
};

}  // namespace postrider::kafka
