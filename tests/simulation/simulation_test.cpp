#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>
#include <ostream>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <postrider/log.hpp>

#include "simulation/world.hpp"

namespace postrider::simulation {
namespace {

struct Subject {
  const char* name;
  Scenario scenario;
  std::uint32_t seeds;
  std::vector<std::string> cases;  ///< that its runs must reach, beside those that all must
};

std::ostream& operator<<(std::ostream& stream, const Subject& subject) {
  return stream << subject.name;
}

std::vector<Subject> subjects() {
  return {
      {"log",
       {.source = model_log, .most_lanes = 3, .has_types = true, .has_delays = true},
       1000,
       {"dormant gap", "gaps in pages", "delayed rows put off", "delayed", "blocked",
        "dropped after it was set aside"}},
      {"log_in_many_lanes",
       {.source = model_log, .most_lanes = 8, .has_types = true, .has_delays = true},
       300,
       {"shared read", "shared read of gaps", "shared read beside a dormant gap",
        "lease lost in a shared read"}},
      {"endpoints",
       {.source = model_fan_out, .has_types = true, .has_delays = true, .fans_out = true},
       1300,
       {"delayed", "blocked", "origin read again beside a parked copy",
        "copies of an origin in two reads", "copy for a later endpoint",
        "orphans given up together", "origin that nobody wants"}},
      {"wal_of_log",
       {.source = model_wal_of_log, .has_types = true, .has_delays = true},
       500,
       {"backlog", "in the backlog and the slot", "slot fell back", "parked row read again",
        "delayed", "blocked"}},
      {"wal_of_table",
       {.source = model_wal_of_table, .has_types = true},
       500,
       {"backlog", "in the backlog and the slot", "slot fell back", "parked row read again",
        "blocked", "cancelled row unparked"}},
      {"keyed_table",
       {.source = model_table, .has_cancels = true},
       500,
       {"blocked", "cancelled row unparked"}},
      {"keyed_table_without_states", {.source = model_table}, 300, {"blocked"}},
      {"keyless_table",
       {.source = model_table, .has_keys = false, .has_cancels = true},
       500,
       {"parked by a guest", "passed another relay's lock", "locked again",
        "shared row read without a lock", "cancelled row unparked"}},
      {"keyed_table_with_state",
       {.source = model_table, .has_cancels = true, .has_ledger_elsewhere = true},
       500,
       {"blocked", "cancelled row unparked", "table restored", "id of a parked row used again"}},
      {"keyless_table_with_state",
       {.source = model_table,
        .has_keys = false,
        .has_cancels = true,
        .has_ledger_elsewhere = true},
       500,
       {"parked by a guest", "passed another relay's lock", "locked again",
        "cancelled row unparked", "table restored", "id of a parked row used again"}},
  };
}

std::uint32_t setting(const char* variable, std::uint32_t otherwise) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): one thread
  return value == nullptr ? otherwise : static_cast<std::uint32_t>(std::stoul(value));
}

class Simulation : public testing::TestWithParam<Subject> {
 protected:
  void SetUp() override {
    set_logger([](const LogRecord&) {});
  }
  static Findings run(std::uint32_t seed, bool is_traced = false) {
    return simulate(GetParam().scenario, seed, is_traced);
  }
};

INSTANTIATE_TEST_SUITE_P(Sources, Simulation, testing::ValuesIn(subjects()),
                         testing::PrintToStringParamName());

TEST_P(Simulation, KeepsTheGuaranteesUnderEverySeed) {
  const std::uint32_t first = setting("POSTRIDER_FIRST_SEED", 1);
  const std::uint32_t count = setting("POSTRIDER_SEEDS", GetParam().seeds);
  if (count == 1)
    set_logger([](const LogRecord& record) { std::puts(format_log_line(record).c_str()); });
  const std::uint32_t most_failures = setting("POSTRIDER_MOST_FAILURES", 1);
  const auto failures = [] {
    return testing::UnitTest::GetInstance()->current_test_info()->result()->total_part_count();
  };
  for (std::uint32_t seed = first; seed < first + count && std::cmp_less(failures(), most_failures);
       ++seed) {
    EXPECT_EQ(run(seed, count == 1).violation, "")
        << "replay it with POSTRIDER_FIRST_SEED=" << seed
        << " POSTRIDER_SEEDS=1 and --gtest_filter=*EverySeed/" << GetParam();
  }
}

TEST_P(Simulation, ReachesEveryCaseThatItIsFor) {
  std::set<std::string> missing{"late commit",
                                "numbers used again",
                                "takeover",
                                "checkpoint fenced off",
                                "duplicate",
                                "lost confirm",
                                "retrying",
                                "attempt spent on silence",
                                "dead",
                                "replay",
                                "discard",
                                "lane kept after a failure",
                                "checkpoint lost in a crash",
                                "backlog read",
                                "backlog across routes",
                                "set_aside",
                                "set-aside backlog read",
                                "row read out of turn",
                                "taker within the grace",
                                "taker after the grace",
                                "route unavailable",
                                "route slow",
                                "route without a taker",
                                "route set aside",
                                "spare capacity",
                                "five failed with all",
                                "probes counted"};
  const Scenario& scenario = GetParam().scenario;
  if (scenario.has_keys) missing.insert({"rejoined", "rejoined ahead of a line"});
  if (scenario.has_keys && !scenario.has_cancels) {
    missing.insert({"follower answered early", "stored behind a failure"});
    for (const std::string kind :
         {"delivered", "failed", "unroutable", "rejected", "unavailable", "unanswered"}) {
      missing.insert(kind + " in the middle of a run");
    }
  }
  if (!scenario.fans_out) missing.insert({"live beside a sick route", "live behind poison"});
  // A copy's key never leaves its route.
  if (scenario.has_keys && !scenario.fans_out)
    missing.insert({"passed one that is set aside", "hot key alone", "hot key passed"});
  missing.insert(GetParam().cases.begin(), GetParam().cases.end());
  for (std::uint32_t seed = 1; seed <= GetParam().seeds && !missing.empty(); ++seed) {
    const Findings findings = run(seed);
    for (const std::string& name : findings.reached) missing.erase(name);
  }
  EXPECT_THAT(missing, testing::IsEmpty());
}

TEST_P(Simulation, RepeatsItselfFromASeed) {
  EXPECT_EQ(run(7).arrivals, run(7).arrivals);
  EXPECT_NE(run(7).arrivals, run(8).arrivals);
}

TEST(PlantedFault, ARunThatGoesOnBehindAFailureIsCaught) {
  set_logger([](const LogRecord&) {});
  const Scenario scenario{.source = model_log, .has_planted_reordering = true};
  std::string violation;
  for (std::uint32_t seed = 1; seed <= 100 && violation.empty(); ++seed)
    violation = simulate(scenario, seed, false).violation;
  EXPECT_THAT(violation, testing::StartsWith("a message passed an earlier one of its key"));
}

}  // namespace
}  // namespace postrider::simulation
