#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <postrider/message.hpp>
#include <postrider/sick_route.hpp>

#include "lane/parked.hpp"

// What a lane reads: new rows from its source, and parked ones from the ledger.
namespace postrider::detail {

/// The relay's memory, as a read sees it.
class ReadRoom {
 public:
  /// Ends a read that has taken nothing yet. The reader stays as it was, and is asked again later.
  struct Refused : std::exception {};

  virtual ~ReadRoom() = default;
  /// The read is about to bring in so many bytes of payloads in all. Throws `Refused`.
  virtual void require(std::size_t bytes) = 0;
};

/// A read stops once it has this many rows, or at the row that brings it to this many bytes.
struct Budget {
  std::size_t rows = 0;
  std::size_t bytes = 0;
  ReadRoom* room = nullptr;  ///< only during the call that gets it, and on that thread

  /// Comes before any fetch that may take a read beyond `bytes`.
  void require_room(std::size_t bytes_in_all) const {
    if (room != nullptr) room->require(bytes_in_all);
  }
};

struct SourceRow {
  /// Where several apply, the first does.
  enum class Kind : std::uint8_t {
    other,    ///< of another lane or an unwanted type, or already parked for this destination
    delayed,  ///< its `not_before` is ahead
    held,     ///< its key has a line of parked rows
    ready,
  };

  Seq seq = 0;
  Kind kind = Kind::other;
  std::shared_ptr<const Message> message{};  ///< for `ready` alone, and only these count as bytes
  Age age{};
  std::string_view flaw{};  ///< a literal: why a `ready` row without a key is dead without a send
  std::optional<std::string> held_key{};  ///< for `held` alone
};

struct SourceRows {
  std::vector<SourceRow> rows{};  ///< in the order for each key
  bool cut_short = false;         ///< the budget ended it, so more may be waiting
  bool has_moved = false;         ///< the source's position has, apart from these rows
  bool wants_checkpoint = false;  ///< the source holds on to rows until one has settled them
  bool has_freed_lines = false;   ///< it has unparked rows of its own, with others behind them
  bool is_put_off = false;        ///< another lane reads for this one, which is woken or asks again
  std::size_t passed = 0;         ///< rows of other lanes that were read, and are left out
  std::size_t lanes_reading = 1;  ///< this source, in this relay
};

/// A lane's rows that wait for one route and have one state, from a number on.
struct Backlog {
  std::string route{};
  bool is_set_aside = false;  ///< or else they are `retrying`
  Seq from = 0;
  bool operator==(const Backlog&) const = default;
};

struct BacklogRequest {
  Backlog backlog{};
  std::size_t rows = 1;  ///< not counting those behind them in their lines
  /// For one row that is set aside: take the backlog's oldest row with the same key in its place,
  /// or nothing if that one is in memory. Such a row can be sent out of turn.
  bool first_of_key = false;
};

struct ParkedRequest {
  Budget budget{};
  std::size_t rows_per_key = 1;
  std::vector<Seq> in_memory{};            ///< pass over these rows, and the lines that they head
  std::vector<BacklogRequest> backlogs{};  ///< if there are any, read these and not what is due
};

struct BacklogRead {
  std::size_t rows = 0;  ///< so many of those that were read are its own, or behind its own
  /// The lowest number from `from` on that is left, and not in memory. A lower one that is not
  /// below `from` will do. With `first_of_key`, it is above the row that was first chosen.
  std::optional<Seq> next{};
};

struct ParkedRows {
  /// Rows that are due, earliest first; or those of each backlog in turn, by their numbers. The
  /// head of a line is followed at once by the `blocked` rows behind it, in order, up to the first
  /// that is not `blocked`.
  std::vector<ParkedMessage> rows{};
  /// The wait until a row is due that is neither here nor in memory; zero if one is due already.
  std::optional<Duration> next_due_in{};
  /// One for each that was asked for, in order. Those that the budget did not reach are left out.
  std::vector<BacklogRead> backlogs{};
};

/// What the ledger has of a lane's routes.
struct StoredRoutes {
  std::vector<Backlog> backlogs{};  ///< each that has a row, from its lowest number
  std::vector<SickRoute> sick{};
};

}  // namespace postrider::detail
