#include "stores/sharing_test.hpp"

namespace postrider::test {
namespace {

class SharedGaps : public SharingTest {
 protected:
  /// A transaction that has drawn one number.
  std::unique_ptr<detail::Session> open_writer() {
    auto writer = detail::store_of(db).begin(Isolation::read_committed);
    writer->execute("INSERT INTO postrider.messages (type, key, payload) VALUES ('Late', 'k', '')",
                    {});
    return writer;
  }

  void read_for_seconds(int seconds) {
    for (; seconds > 0; --seconds) {
      now += 1s;
      read_all();
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Stores, SharedGaps, testing::Values(Engine::postgres), engine_name);

TEST_P(SharedGaps, AreReadAndWatchedOnceForAllHoweverLateTheirCommit) {
  for (const char* name : {"one", "two", "three"}) join({name, "amqp"});
  const auto late = open_writer();
  enqueue_keys({"other"});
  read_all();
  read_for_seconds(4);
  EXPECT_EQ(watched.reads, 5U);
  EXPECT_EQ(watched.looks_at_writers, 4U);

  late->commit();
  enqueue_keys({"k"});
  read_all();
  for (const Lane& lane : lanes) EXPECT_THAT(seqs_of(lane), ElementsAre(2, 1, 3));
  EXPECT_EQ(watched.rows_read, 3U);
}

TEST_P(SharedGaps, OfARollbackCloseForAll) {
  join(events);
  join(audit);
  auto writer = open_writer();
  enqueue_keys({"other"});
  read_all();
  writer.reset();
  EXPECT_TRUE(eventually([this] {
    read_for_seconds(1);
    return save(lanes.front()).position.gaps.empty();
  }));
  const std::size_t reads = watched.reads;
  EXPECT_EQ(save(lanes.back()).position, Position{2});
  EXPECT_EQ(reads, watched.looks_at_writers + 1);
}

TEST_P(SharedGaps, AreNotClosedByAReadThatIsOlderThanTheLookAtTheWriters) {
  Lane& first = join(events);
  Lane& second = join(audit);
  const auto late = open_writer();
  read_all();
  try_read(first);
  late->commit();
  now += 1s;
  second.reader->has_other_keys(second.lease, {}, now);
  ASSERT_THAT(try_read(second).value().rows, IsEmpty());
  try_read(second);
  EXPECT_THAT(seqs_of(second), ElementsAre(1));
}

}  // namespace
}  // namespace postrider::test
