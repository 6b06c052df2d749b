#include <postrider/rabbitmq.hpp>

#include "support/environment.hpp"
#include "support/tcp_proxy.hpp"
#include "transports/fixture.hpp"
#include "transports/rabbitmq_broker.hpp"

namespace postrider::test {
namespace {

class RabbitMqFixture : public Fixture {
 public:
  explicit RabbitMqFixture(const std::string& queue_type)
      : collector_(share_.collect(share_.url("&queue_type=" + queue_type))) {}

  Endpoint endpoint() override { return rabbitmq::endpoint(share_.url_through(proxy_.port())); }
  std::vector<Message> arrived() override { return collector_->messages(); }
  Collector& collector() override { return *collector_; }

  void set_condition(Condition condition) override {
    proxy_.set_mode(condition == Condition::up     ? TcpProxy::Mode::forward
                    : condition == Condition::down ? TcpProxy::Mode::refuse
                                                   : TcpProxy::Mode::silent);
  }

  Message refused_message() override {
    Message message = make_message();
    message.type = "NobodyWantsThis";
    return message;
  }

 private:
  BrokerShare share_;
  TcpProxy proxy_{broker_port()};
  std::unique_ptr<Collector> collector_;
};

class TlsFixture : public Fixture {
 public:
  Endpoint endpoint() override { return rabbitmq::endpoint(url_); }
  std::vector<Message> arrived() override { return collector_->messages(); }

 private:
  BrokerShare share_;
  std::string url_ = required_setting("POSTRIDER_TEST_AMQPS") + "?exchange=" + share_.name +
                     "&cacert=" + required_setting("POSTRIDER_TEST_CA");
  std::unique_ptr<Collector> collector_ = share_.collect(url_ + "&queue_type=classic");
};

}  // namespace

INSTANTIATE_TEST_SUITE_P(RabbitMqClassic, Sending, fixture<RabbitMqFixture>("classic"));
INSTANTIATE_TEST_SUITE_P(RabbitMqClassic, Outage, fixture<RabbitMqFixture>("classic"));
INSTANTIATE_TEST_SUITE_P(RabbitMqClassic, Silence, fixture<RabbitMqFixture>("classic"));
INSTANTIATE_TEST_SUITE_P(RabbitMqClassic, Refusal, fixture<RabbitMqFixture>("classic"));
INSTANTIATE_TEST_SUITE_P(RabbitMqClassic, Receiving, fixture<RabbitMqFixture>("classic"));
INSTANTIATE_TEST_SUITE_P(RabbitMqQuorum, Sending, fixture<RabbitMqFixture>("quorum"));
INSTANTIATE_TEST_SUITE_P(RabbitMqQuorum, Refusal, fixture<RabbitMqFixture>("quorum"));
INSTANTIATE_TEST_SUITE_P(RabbitMqQuorum, Receiving, fixture<RabbitMqFixture>("quorum"));
INSTANTIATE_TEST_SUITE_P(RabbitMqTls, Sending, fixture<TlsFixture>());

}  // namespace postrider::test
