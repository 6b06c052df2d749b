#include "lane/runs.hpp"

#include <algorithm>

#include "lane/read_plan.hpp"

namespace postrider::detail {
namespace {

bool takes_runs(const RouteState& route) {
  const RouteWatch* const watch = route.watch.get();
  return watch == nullptr ||
         (watch->health.reason().empty() && !watch->is_slow() && !watch->set_aside.from);
}

}  // namespace

std::size_t Runs::begin(const Offer& first, std::size_t capacity) {
  if (capacity == 0 || !first.is_new() || !takes_runs(*first.route)) return 0;
  const Window::Entry* next = window_.at(first.seq).next;
  if (next == nullptr) return 0;

  // What is in flight cannot be parked to make room, so others must have enough without it.
  const Budget share = share_of(destination_, routes_.are_several() ? 4 : 2);
  const std::size_t most_rows = std::min(share.rows, capacity);
  Budget used = window_.used_by_followers();
  std::size_t count = 0;
  for (; next != nullptr && count < longest_; next = next->next, ++count) {
    used.bytes += next->bytes;
    if (++used.rows > most_rows || used.bytes > share.bytes) break;
    const bool is_in_doubt = !next->error.empty() || next->home == Window::Home::aside;
    if (is_in_doubt || &routes_.of(*next->message) != first.route) break;
  }
  window_.set_followers(first.seq, count);
  return count;
}

void Runs::cut(Seq first, std::size_t kept) {
  const std::size_t before = window_.used_by_followers().rows;
  window_.set_followers(first, kept);
  longest_ = std::min(longest_, before - window_.used_by_followers().rows) / 2;
}

}  // namespace postrider::detail
