#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace postrider::detail {

/// Owns nodes, which stay in place, and finds them by a number: their id, or a hash of their name.
///
/// It is for tables that each message passes through. `std::unordered_map` visits other nodes to
/// find or erase one, and those have left the processor's cache. Here the numbers lie in one array.
template <class Node>
class NodeTable {
 public:
  /// Null if none has that number and is accepted by `is_it`.
  template <class Test>
  [[nodiscard]] Node* find(std::uint64_t number, Test is_it) const {
    if (slots_.empty()) return nullptr;
    for (std::size_t at = home_of(number); slots_[at].node; at = after(at)) {
      if (slots_[at].number == number && is_it(*slots_[at].node)) return slots_[at].node.get();
    }
    return nullptr;
  }
  [[nodiscard]] Node* find(std::uint64_t number) const {
    return find(number, [](const Node& /*any*/) { return true; });
  }

  Node& add(std::uint64_t number, Node node) {
    if (2 * ++size_ > slots_.size()) resize(std::max(2 * slots_.size(), least_slots));
    return place({number, std::make_unique<Node>(std::move(node))});
  }

  /// Destroys `node`, which was added with that number.
  void erase(std::uint64_t number, const Node& node) {
    std::size_t hole = home_of(number);
    while (slots_[hole].node.get() != &node) hole = after(hole);
    slots_[hole].node.reset();
    // A search ends at a hole, so each node that has had to pass this slot moves back.
    for (std::size_t at = after(hole); slots_[at].node; at = after(at)) {
      if (steps(home_of(slots_[at].number), at) >= steps(hole, at))
        slots_[std::exchange(hole, at)] = std::move(slots_[at]);
    }
    if (--size_ == 0 && slots_.size() > least_slots) slots_ = std::vector<Slot>();
  }

  /// In no order. `visit` must not add or erase.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.node) visit(std::as_const(*slot.node));
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct Slot {
    std::uint64_t number = 0;
    std::unique_ptr<Node> node{};
  };

  static constexpr std::size_t least_slots = 64;  ///< their count is always a power of two

  // Fibonacci hashing, which spreads numbers that are in a row.
  [[nodiscard]] std::size_t home_of(std::uint64_t number) const {
    return (number * 0x9E37'79B9'7F4A'7C15U) >> (64 - std::countr_zero(slots_.size()));
  }
  [[nodiscard]] std::size_t after(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }
  [[nodiscard]] std::size_t steps(std::size_t from, std::size_t to) const {
    return (to - from) & (slots_.size() - 1);
  }

  Node& place(Slot slot) {
    std::size_t at = home_of(slot.number);
    while (slots_[at].node) at = after(at);
    slots_[at] = std::move(slot);
    return *slots_[at].node;
  }

  void resize(std::size_t count) {
    for (Slot& slot : std::exchange(slots_, std::vector<Slot>(count))) {
      if (slot.node) place(std::move(slot));
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace postrider::detail
