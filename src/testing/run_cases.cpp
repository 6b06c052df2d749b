// The conformance suite's cases for a transport that promises the order of a run.
#include <algorithm>
#include <array>

#include "testing/trial.hpp"

namespace postrider::testing {
namespace {

using Kind = Outcome::Kind;

std::vector<Message> run_for(const Sender& sender, std::size_t most_followers = 60) {
  return make_run(1 + std::min(sender.run_capacity(), most_followers));
}

void send_run(Trial& trial) {
  Sender sender = trial.sender();
  if (sender.run_capacity() == 0) return;
  const std::vector<Message> run = run_for(sender);
  expect_delivered(sender.send_run(run));
  trial.expect_arrival(run);
  require(first_arrivals(trial.destination.arrived()) == ids_of(run),
          "they arrived in another order");
}

void break_run_by_size(Trial& trial) {
  Sender sender = trial.sender();
  if (sender.run_capacity() == 0) return;
  std::vector<Message> run = run_for(sender, 600);
  const std::size_t middle = run.size() / 2;
  Message oversized = trial.destination.oversized_message();
  oversized.key = run[middle].key;
  run[middle] = std::move(oversized);
  std::vector<Outcome> outcomes = sender.send_run(run);

  expect_all({outcomes[middle]}, {Kind::rejected, Kind::failed});
  require(std::ranges::all_of(std::span(outcomes).subspan(middle + 1), &Outcome::is_behind),
          "a message behind the oversized one has another outcome");
  outcomes.resize(middle);
  expect_delivered(outcomes);
  // What had passed the oversized one would arrive before this.
  run.resize(middle);
  expect_delivered({sender.send(run.emplace_back(make_run(1).front()))});
  trial.expect_arrival(run);
  require(first_arrivals(trial.destination.arrived()) == ids_of(run),
          "a message passed the oversized one");
}

void send_run_in_outage(Trial& trial) {
  if (trial.sender().run_capacity() == 0) return;
  trial.destination.set_condition(Fixture::Condition::down);
  Sender sender = trial.sender();
  const std::vector<Outcome> outcomes = sender.send_run(run_for(sender));
  expect_all(outcomes, {Kind::unavailable, Kind::unanswered});
  require(!outcomes.front().is_behind &&
              std::ranges::all_of(std::span(outcomes).subspan(1), &Outcome::is_behind),
          "more than the first had an outcome of its own");
}

}  // namespace

std::span<const Case> run_cases() {
  static constexpr auto cases = std::to_array<Case>({
      {Group::sending, "a run arrives in order", send_run},
      {Group::oversize, "a run ends at an oversized message", break_run_by_size},
      {Group::outage, "an outage ends a run at its first message", send_run_in_outage},
  });
  return cases;
}

}  // namespace postrider::testing
