#pragma once

#include <chrono>
#include <functional>

namespace postrider::test {

/// Waits for `condition`, and says whether it came. The limit only ends a test that would hang.
[[nodiscard]] bool eventually(const std::function<bool()>& condition,
                              std::chrono::seconds limit = std::chrono::seconds(60));

}  // namespace postrider::test
