#pragma once

#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "testing/sender.hpp"

namespace postrider::testing {

/// One case of the conformance suite, on its own fixture. Its checks throw Failure.
class Trial {
 public:
  explicit Trial(Fixture& fixture) : destination(fixture) {}

  [[nodiscard]] Sender sender() { return sender(destination.endpoint()); }
  [[nodiscard]] Sender sender(const Endpoint& endpoint);

  /// Each arrives whole. Transports that send concurrently keep no order within a window.
  void expect_arrival(const std::vector<Message>& sent) const;
  /// They are delivered, and nothing else arrives.
  void expect_round_trip(const std::vector<Message>& messages);
  /// No sender has had a receipt that it should not.
  void expect_no_fault() const;

  Fixture& destination;

 private:
  mutable std::mutex mutex_;
  std::string fault_;
};

void require(bool holds, const std::string& complaint);
void expect_all(const std::vector<Outcome>& outcomes, std::initializer_list<Outcome::Kind> allowed);
void expect_delivered(const std::vector<Outcome>& outcomes);
void expect_prompt(const std::string& what, const std::function<void()>& action);

struct Case {
  Group group;
  const char* claim;
  void (*run)(Trial&);
};

std::span<const Case> sending_cases();
std::span<const Case> trouble_cases();
std::span<const Case> run_cases();

}  // namespace postrider::testing
