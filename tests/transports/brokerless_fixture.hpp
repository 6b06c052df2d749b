#pragma once

#include <stdexcept>
#include <utility>
#include <vector>

#include "transports/fixture.hpp"

namespace postrider::test {

/// For receivers with no broker before them, which refuse messages until `run` has begun.
class BrokerlessFixture : public Fixture {
 public:
  std::vector<Message> arrived() override {
    std::vector<Message> messages = collector_->messages();
    std::erase_if(messages, [this](const Message& message) { return message.id == probe_.id; });
    return messages;
  }

  Collector& collector() override { return *collector_; }

 protected:
  /// Returns once `receiver` takes what is sent to `way_in`.
  void start(std::unique_ptr<Receiver> receiver, const Endpoint& way_in) {
    collector_ = std::make_unique<Collector>(std::move(receiver));
    if (!Sender(way_in).deliver(probe_)) throw std::runtime_error("the receiver does not start");
  }

 private:
  Message probe_ = make_message();
  std::unique_ptr<Collector> collector_;
};

}  // namespace postrider::test
