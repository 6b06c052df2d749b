#include "testing/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "testing/eventually.hpp"

namespace postrider::testing {

void Fixture::set_condition(Condition /*condition*/) {
  throw UsageError("this fixture cannot go down or silent");
}

Message Fixture::refused_message() { throw UsageError("this fixture refuses nothing"); }

Message Fixture::oversized_message() { throw UsageError("this fixture has no limit"); }

Collector& Fixture::collector() { throw UsageError("this fixture has no receiver"); }

Sender Trial::sender(const Endpoint& endpoint) {
  return {endpoint, [this](const std::string& fault) {
            const std::scoped_lock lock(mutex_);
            fault_ = fault;
          }};
}

void Trial::expect_arrival(const std::vector<Message>& sent) const {
  std::map<std::string, Message> by_id;
  const auto all_are_there = [&] {
    for (Message& message : destination.arrived()) by_id[message.id] = std::move(message);
    return std::ranges::all_of(sent, [&](const Message& one) { return by_id.contains(one.id); });
  };
  // A full window can take a slow machine long, so the wait goes on for as long as more arrive.
  for (std::size_t before = 0; !detail::eventually(all_are_there); before = by_id.size()) {
    require(by_id.size() > before, "a message that was confirmed did not arrive");
  }
  for (const Message& message : sent) {
    const Message& arrived = by_id.at(message.id);
    Message expected = destination.as_received(message);
    expected.binary = arrived.binary;
    if (arrived != expected) throw Failure(describe(expected) + " arrived as " + describe(arrived));
  }
}

void Trial::expect_round_trip(const std::vector<Message>& messages) {
  Sender lane = sender();
  expect_delivered(lane.send(messages));
  expect_arrival(messages);
  require(detail::eventually([&] { return destination.arrived().size() >= messages.size(); }),
          "too few messages arrived");
  require(destination.arrived().size() == messages.size(), "more arrived than was sent");
}

void Trial::expect_no_fault() const {
  const std::scoped_lock lock(mutex_);
  require(fault_.empty(), fault_);
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw Failure(complaint);
}

void expect_all(const std::vector<Outcome>& outcomes,
                std::initializer_list<Outcome::Kind> allowed) {
  for (const Outcome& outcome : outcomes) {
    if (std::ranges::count(allowed, outcome.kind) == 0)
      throw Failure("an outcome was " + describe(outcome));
    require(outcome.kind == Outcome::Kind::delivered || !outcome.reason.empty(),
            "a failure has no reason");
  }
}

void expect_delivered(const std::vector<Outcome>& outcomes) {
  expect_all(outcomes, {Outcome::Kind::delivered});
}

// Far longer than any machine needs, and shorter than a transport's own timeouts.
void expect_prompt(const std::string& what, const std::function<void()>& action) {
  std::future<void> done = std::async(std::launch::async, action);
  const bool is_prompt = done.wait_for(std::chrono::seconds(8)) == std::future_status::ready;
  if (done.wait_for(std::chrono::minutes(1)) != std::future_status::ready) {
    fmt::print(stderr, "{} does not return, so the test cannot go on\n", what);
    std::abort();
  }
  require(is_prompt, what + " was slow to return");
  done.get();
}

void check_transport(Group group, const std::function<std::unique_ptr<Fixture>()>& make_fixture) {
  std::vector<std::string> failures;
  for (const std::span<const Case> cases : {sending_cases(), trouble_cases(), run_cases()}) {
    for (const Case& one : cases) {
      if (one.group != group) continue;
      try {
        const std::unique_ptr<Fixture> fixture = make_fixture();
        Trial trial(*fixture);
        one.run(trial);
        trial.expect_no_fault();
      } catch (const std::exception& error) {
        failures.push_back(fmt::format("{}: {}", one.claim, error.what()));
      }
    }
  }
  require(failures.empty(), fmt::to_string(fmt::join(failures, "\n")));
}

}  // namespace postrider::testing
