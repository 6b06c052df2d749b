#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "databases/engine.hpp"
#include "lane/lease.hpp"
#include "lane/rows.hpp"

// What reading the log and reading parked rows have in common. Both choose rows by their sizes
// first, and then fetch the messages.
namespace postrider::detail {

/// On MySQL each is a round trip, and a read that outlasts its lease would be repeated for ever.
inline constexpr int most_queries_in_a_read = 64;

/// The destination's id, the lane and the token, followed by `more`. A guest's token is NULL.
Row lease_parameters(const Work& work, const Lease& lease, std::initializer_list<Value> more = {});

bool holds(const Work& work, const Lease& lease);

/// Takes the largest size_t too, which callers give for "no limit".
std::int64_t as_limit(std::size_t rows);

class Spending {
 public:
  explicit Spending(Budget budget) : budget_(budget) {}

  void add(std::int64_t bytes) {
    ++spent_.rows;
    spent_.bytes += static_cast<std::size_t>(bytes);
  }

  [[nodiscard]] std::int64_t rows_left() const { return as_limit(budget_.rows - spent_.rows); }

  /// Before the messages that were chosen are fetched.
  void require_room() const { budget_.require_room(spent_.bytes); }

  [[nodiscard]] bool exhausted() const {
    return spent_.rows >= budget_.rows || (spent_.rows > 0 && spent_.bytes >= budget_.bytes);
  }

 private:
  Budget budget_;
  Budget spent_;
};

struct StoredMessage {
  std::shared_ptr<const Message> message{};
  Age age{};
};

/// Makes a message of whatever the cells hold: those of `Cells::message`, the headers if the
/// database is to read them, enqueued_at, not_before and the present time.
StoredMessage stored_message(const Work& work, Cells& row);

/// The statement takes the numbers, and gives each with those cells. Rows that are gone are left
/// out.
std::map<Seq, StoredMessage> read_messages(const Work& work, std::string_view path,
                                           std::span<const Seq> seqs);

[[noreturn]] void throw_vanished();

}  // namespace postrider::detail
