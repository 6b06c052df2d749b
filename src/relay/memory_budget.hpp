#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include <postrider/message.hpp>

#include "base/instant.hpp"

namespace postrider::detail {

/// What so many messages cost. A payload is in memory up to three times: in the driver's input, its
/// result and the message, and later in the message, an envelope and the transport's output.
inline constexpr std::size_t cost_of_row = 1536;
inline constexpr std::size_t cost_of_byte = 3;
inline constexpr std::size_t cost_of_largest =
    cost_of_row + cost_of_byte * (limits::payload_bytes + limits::headers_bytes);

/// The memory for messages that all lanes of a relay share. It has no clock. Thread-safe.
///
/// A quarter is divided among the lanes, as each one's *own*. The rest is lent. A lane that needs a
/// loan to get anywhere waits in line for it, and all other loans leave room for that. A lane that
/// is *slow* to repay gets at most half, together with its like, and gives way beyond that.
class MemoryBudget {
 public:
  static constexpr std::size_t least_total = std::size_t{16} * 1024 * 1024;
  /// In which a lane that is not slow lets go of half of what it holds.
  static constexpr Duration patience{3000};

  struct Borrower {
    std::string destination{};
    Duration turn{};  ///< in which even a slow lane gets its answers
    /// Its wait is over, or it must give way. It does not block, and does not call the budget.
    std::function<void()> wake = [] {};
  };

  /// One lane's part. It holds its messages, and reserves room for a read.
  class Account {
   public:
    Account(MemoryBudget& budget, Borrower borrower);
    Account(const Account&) = delete;
    Account& operator=(const Account&) = delete;
    ~Account();

    [[nodiscard]] std::size_t own() const;
    /// This is never refused, since the messages are there.
    void hold(std::size_t held, Instant now);
    /// It also leaves the line.
    void end_reservation(Instant now);
    /// It holds nothing any more, and waits for nothing.
    void clear(Instant now);

    /// Whether it could reserve so much without waiting in line.
    bool has_spare(std::size_t bytes, Instant now);
    /// Reserves what can be spared, within these bounds. Returns how much.
    std::size_t reserve_some(std::size_t least, std::size_t most, Instant now);
    /// Raises its reservation to `bytes`, if that can be spared.
    bool reserve(std::size_t bytes, Instant now);
    /// The same, for a lane that may wait in line. It asks again when woken, and now and then.
    bool reserve_in_turn(std::size_t bytes, Instant now);

    /// It must let go of all, until `clear`.
    [[nodiscard]] bool must_give_way() const;

   private:
    friend MemoryBudget;

    [[nodiscard]] bool is_slow(Instant now) const;

    MemoryBudget& budget_;
    Borrower borrower_;
    std::size_t* lent_to_destination_ = nullptr;
    std::size_t held_ = 0;
    std::size_t reserved_ = 0;
    std::size_t loan_ = 0;
    std::size_t awaited_ = 0;  ///< the reservation that it is in line for
    std::size_t owed_ = 0;     ///< left to let go of, from what it held at `owes_since_`
    Instant owes_since_;
    Instant moved_at_ = Instant::min();  ///< when it last let go of anything
    bool was_slow_ = false;
    bool must_give_way_ = false;
  };

  /// Throws ConfigError if it is too small.
  explicit MemoryBudget(std::size_t total);

  /// Held and reserved, by all lanes.
  [[nodiscard]] std::size_t used() const;

 private:
  [[nodiscard]] std::size_t lendable() const { return total_ - total_ / 4; }
  [[nodiscard]] std::size_t kept_for_line() const;
  [[nodiscard]] std::size_t lent_to_slow(Instant now) const;
  [[nodiscard]] std::size_t spare_for(const Account& account, Instant now) const;
  [[nodiscard]] std::size_t further_loan_of(const Account& waiter) const;

  void divide();
  void book(Account& account);
  void serve_line(Instant now);
  bool serve_next(Instant now);
  void trim_slow_lanes(Instant now);
  void end_a_turn(Instant now);

  const std::size_t total_;
  mutable std::mutex mutex_;
  std::list<Account*> accounts_;
  std::list<Account*> line_;
  std::map<std::string, std::size_t> lent_by_destination_;
  std::size_t own_ = 0;
  std::size_t lent_ = 0;
  bool is_line_short_ = false;  ///< its first waits for more than is free
};

}  // namespace postrider::detail
