#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <stop_token>
#include <vector>

#include <postrider/transport.hpp>

namespace postrider::detail {

/// A destination that is reached by functions which block. They throw nothing, and own what they
/// use, since a call that hangs is left behind.
struct BlockingCalls {
  /// Gives an outcome for the first, and for as many more as it has dealt with. The rest come
  /// again, apart from those that follow one which was not delivered.
  std::function<std::vector<Outcome>(std::span<const Parcel>, const std::stop_token&)> deliver{};
  std::size_t batch_size = 1;
  std::size_t capacity = 1;
  std::size_t run_capacity = 0;  ///< if any, each call must keep the order of its own runs
  /// Optional. It is called about once a second, between two deliveries.
  std::function<void(const std::stop_token&)> tend{};
};

/// For `Endpoint::open`: each lane makes the calls on a thread of its own.
decltype(Endpoint::open) on_own_thread(BlockingCalls calls);

}  // namespace postrider::detail
