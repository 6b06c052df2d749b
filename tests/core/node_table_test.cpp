#include "base/node_table.hpp"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace postrider::detail {
namespace {

TEST(NodeTable, AgreesWithAMapWhileItGrowsAndEmptiesAndNumbersCollide) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat
  NodeTable<std::uint64_t> table;
  std::map<std::uint64_t, const std::uint64_t*> expected;
  const auto number_of = [](std::uint64_t value) { return value / 3; };
  for (int step = 0; step < 60'000; ++step) {
    const bool grows = step / 10'000 % 2 == 0;
    const std::uint64_t value = random() % 500;
    const std::uint64_t* const found =
        table.find(number_of(value), [&](std::uint64_t one) { return one == value; });
    ASSERT_EQ(found, expected.contains(value) ? expected.at(value) : nullptr);
    if (found != nullptr) {
      table.erase(number_of(value), *found);
      expected.erase(value);
    } else if (grows) {
      expected[value] = &table.add(number_of(value), value);
    }
    ASSERT_EQ(table.size(), expected.size());
    if (step % 100 != 0) continue;
    std::map<std::uint64_t, const std::uint64_t*> visited;
    table.for_each([&](const std::uint64_t& one) { visited[one] = &one; });
    ASSERT_EQ(visited, expected);
  }
  EXPECT_EQ(table.size(), 0U);
}

}  // namespace
}  // namespace postrider::detail
