#pragma once

#include <cstddef>
#include <limits>

#include <postrider/destination.hpp>

#include "lane/routes.hpp"
#include "lane/window.hpp"

namespace postrider::detail {

/// Decides how many of a key's next messages *follow* its first, where the transport keeps the
/// order of such a run. Only a run's first is ever judged. Once that is delivered, the next is the
/// first. After any other answer the rest wait in the window, as if they had never been sent.
class Runs {
 public:
  Runs(const Destination& destination, Window& window, Routes& routes)
      : destination_(destination), window_(window), routes_(routes) {}

  /// Marks those that follow an offer, out of a transport's `run_capacity`. Returns how many.
  std::size_t begin(const Offer& first, std::size_t capacity);
  /// Ends the run that `first` leads behind so many followers.
  void cut(Seq first, std::size_t kept = 0);
  [[nodiscard]] Seq next_of(Seq first) const { return window_.at(first).next->seq; }
  void note_delivery() { ++longest_; }

 private:
  const Destination& destination_;
  Window& window_;
  Routes& routes_;
  /// Halves with each cut, so that many bad messages do not each send the whole window in vain.
  std::size_t longest_ = std::numeric_limits<int>::max();
};

}  // namespace postrider::detail
