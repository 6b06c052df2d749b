#include <gmock/gmock.h>

#include <memory>
#include <optional>

#include <postrider/connect.hpp>
#include <postrider/inbox.hpp>

#include "databases/inbox.hpp"
#include "support/databases/test_database.hpp"
#include "support/tcp_proxy.hpp"
#include "transports/fixture.hpp"

namespace postrider::test {
namespace {

class InboxFixture final : public Fixture {
 public:
  explicit InboxFixture(Engine engine) : sandbox_(engine) {
    if (engine != Engine::sqlite) proxy_.emplace(port_of(sandbox_.url()));
  }

  Endpoint endpoint() override {
    const std::string url = proxy_ ? with_port(sandbox_.url(), proxy_->port()) : sandbox_.url();
    return inbox::endpoint(connect(url), "billing");
  }

  std::vector<Message> arrived() override {
    while (const detail::Inbox::Reservation reservation = inbox_.reserve(500)) {
      sandbox_.database().transact([&](Transaction& tx) {
        for (auto& taken : inbox_.take(detail::session_of(tx), reservation)) {
          arrived_.push_back(std::move(taken.message));
        }
      });
    }
    return arrived_;
  }

  [[nodiscard]] const TestDatabase& sandbox() const { return sandbox_; }
  [[nodiscard]] bool drops_repeats() const override { return true; }

  void set_condition(Condition condition) override {
    using Mode = TcpProxy::Mode;
    proxy_.value().set_mode(condition == Condition::up     ? Mode::forward
                            : condition == Condition::down ? Mode::refuse
                                                           : Mode::silent);
  }

 private:
  TestDatabase sandbox_;
  std::optional<TcpProxy> proxy_;
  detail::Inbox inbox_{detail::store_of(sandbox_.database()), "billing"};
  std::vector<Message> arrived_;
};

using InboxOn = testing::TestWithParam<Engine>;
INSTANTIATE_TEST_SUITE_P(Stores, InboxOn, testing::ValuesIn(all_engines), engine_name);

TEST_P(InboxOn, KeepsAForeignMessageThatBreaksEveryRule) {
  using namespace std::string_literals;
  const std::string odd = "\0\xff'\\"s;
  Message broken = make_message();
  broken.id = broken.type = broken.content_type = broken.payload = odd;
  broken.key = odd;
  broken.binary = true;
  broken.headers = {{odd, odd}, {"", "\uFFFDbase64:AA=="}};
  Message overlong = make_message();
  overlong.id = overlong.type = std::string(70'000, 'i');
  for (int part = 0; part < 200; ++part) overlong.key = overlong.key.value_or("") + new_uuid();
  Message empty = make_message();
  empty.type = empty.content_type = empty.payload = "";
  empty.key = "";
  empty.schema_version = 0;

  InboxFixture destination(GetParam());
  Sender sender(destination.endpoint());
  for (const Message& message : {broken, overlong, empty, broken, overlong}) {
    EXPECT_EQ(sender.send(message).kind, Outcome::Kind::delivered);
    destination.arrived();
  }
  EXPECT_THAT(destination.arrived(), testing::ElementsAre(broken, overlong, empty));
}

TEST_P(InboxOn, KeepsAPayloadBeyondOurOwnLimit) {
  Message large = make_message();
  large.payload = std::string(limits::payload_bytes + 1, 'p');
  InboxFixture destination(GetParam());
  EXPECT_EQ(Sender(destination.endpoint()).send(large).kind, Outcome::Kind::delivered);
  EXPECT_TRUE(destination.arrived() == std::vector{large});
}

TEST_P(InboxOn, StoresNothingBehindARefusedMessageOfARun) {
  InboxFixture destination(GetParam());
  const std::string table = destination.sandbox().table("inbox_waiting");
  destination.sandbox().execute(
      GetParam() == Engine::sqlite
          ? "CREATE TRIGGER picky BEFORE INSERT ON " + table +
                " WHEN NEW.type = 'Bad' BEGIN SELECT RAISE(ABORT, 'refused'); END"
          : "ALTER TABLE " + table + " ADD CONSTRAINT picky CHECK (type <> 'Bad')");
  std::vector<Message> run = kit::make_run(600);  // more than one batch
  run[3].type = "Bad";
  const std::vector<Outcome> outcomes = Sender(destination.endpoint()).send_run(run);

  EXPECT_TRUE(outcomes[3].ambiguous);
  EXPECT_TRUE(std::ranges::all_of(std::span(outcomes).subspan(4), &Outcome::is_behind));
  run.resize(3);
  EXPECT_EQ(ids_of(destination.arrived()), ids_of(run));
}

}  // namespace

INSTANTIATE_TEST_SUITE_P(SqliteInbox, Sending, fixture<InboxFixture>(Engine::sqlite));
INSTANTIATE_TEST_SUITE_P(MysqlInbox, Sending, fixture<InboxFixture>(Engine::mysql));
INSTANTIATE_TEST_SUITE_P(MysqlInbox, Outage, fixture<InboxFixture>(Engine::mysql));
INSTANTIATE_TEST_SUITE_P(PostgresInbox, Sending, fixture<InboxFixture>(Engine::postgres));
INSTANTIATE_TEST_SUITE_P(PostgresInbox, Outage, fixture<InboxFixture>(Engine::postgres));
INSTANTIATE_TEST_SUITE_P(PostgresInbox, Silence, fixture<InboxFixture>(Engine::postgres));

}  // namespace postrider::test
