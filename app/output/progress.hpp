#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace postrider::app {

/// Logs how far long work has got, once a second. Short work logs nothing.
class Progress {
 public:
  explicit Progress(std::string action) : action_(std::move(action)) {}
  void add(std::int64_t count);

 private:
  using Clock = std::chrono::steady_clock;

  std::string action_;
  std::int64_t done_ = 0;
  Clock::time_point logged_at_ = Clock::now();
};

}  // namespace postrider::app
