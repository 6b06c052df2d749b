#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <postrider/destination.hpp>

#include "base/instant.hpp"
#include "databases/doorbell.hpp"
#include "ledger/ledger.hpp"

namespace postrider::detail {

/// A reader that gives the ledger copies numbers its rows from here on, far above those of the log.
inline Seq last_seq_of_copies(const Acquired& acquired) {
  return std::max(acquired.last_parked, Seq{1} << 62U);
}

/// Gives one lane its messages, and is told which are settled. It lasts as long as the lane's
/// lease, and one thread uses it. After a call has thrown anything but `ReadRoom::Refused`, it is
/// only asked to save and to close.
class SourceReader {
 public:
  enum class Closing : std::uint8_t {
    orderly,      ///< all is saved, and the lease is about to be released
    unreachable,  ///< a database does not answer. Rows may still be settled, and `orderly` follow.
  };

  virtual ~SourceReader() = default;

  /// Comes first. `wake` has the lane read soon; it does not block, and any thread may call it.
  virtual void serve(const Destination& /*destination*/, const std::function<void()>& /*wake*/) {}

  /// Each row comes under a number that no other row of the destination has, and does not come
  /// again while it is unsettled or parked. Nothing if the lease is found to be lost.
  virtual std::optional<SourceRows> read(const Lease& lease, Budget budget, Instant now) = 0;

  /// Whether a read might give a row that has none of these keys. It takes none, and looks at a
  /// row only once while the keys stay the same. A wrong yes only costs copies in the ledger.
  virtual bool has_other_keys(const Lease& /*lease*/, std::span<const std::string> /*keys*/,
                              Instant /*now*/) {
    return true;
  }

  /// Before the ledger stores a checkpoint: adds the position, and copies of the rows that it
  /// parks. After the ledger has: lets go of the rows that it settles. So a crash between the two
  /// repeats a message, and never loses one. Each may be repeated with the same checkpoint, and is
  /// after it has thrown.
  virtual void prepare(Checkpoint& checkpoint) = 0;
  virtual void settle(const Checkpoint& /*checkpoint*/) {}

  /// A row is delivered or dropped, which the next checkpoint says too.
  virtual void on_done(Seq /*seq*/) {}

  /// A reader may park rows that the lane still has, unknown to it, and unparks them when they are
  /// done. It adds those to what the lane passes over.
  virtual void amend(ParkedRequest& /*request*/) {}

  /// Before the lane gets parked rows, a reader may change their messages, or keep rows for itself.
  virtual void revise(ParkedRows& /*read*/) {}

  /// The lane has read these parked rows, and still has those that it asked to pass over.
  virtual void recall(const ParkedRequest& /*request*/, const ParkedRows& /*read*/) {}

  /// Whether an application can take back a row that the lane has read.
  virtual bool may_be_withdrawn() { return false; }

  /// Those of the lane's rows that their application has since cancelled or marked as done. Unless
  /// `must_look`, what was found a moment ago still counts.
  virtual std::vector<Seq> withdrawn(bool /*must_look*/, Instant /*now*/) { return {}; }

  /// Called at each heartbeat, also while the lane reads nothing. True if the position has moved.
  virtual bool tend(Instant /*now*/) { return false; }

  /// The bytes of the messages that it keeps in memory, with those that the lane has too.
  [[nodiscard]] virtual std::size_t kept_bytes() const { return 0; }

  /// Why a source that is not a database gives nothing at present; empty if it works.
  [[nodiscard]] virtual std::string trouble() const { return {}; }

  /// The lane will read no more. True if the reader wants a checkpoint before it is closed.
  virtual bool wind_down() { return false; }

  virtual void close(Closing /*how*/) {}
};

/// Where a Source's messages come from, as a relay sees it. Each kind has a fixture in
/// tests/sources. Thread-safe.
class SourceAdapter {
 public:
  virtual ~SourceAdapter() = default;

  /// Throws ConfigError if it cannot serve these. It does not connect.
  virtual void validate(std::span<const Destination> /*destinations*/) const {}

  /// The queue that it would consume for this destination, and that no other source may; or empty.
  [[nodiscard]] virtual std::string queue_for(const Destination& /*destination*/) const {
    return {};
  }

  /// As `Ledger::record`, with all that the source must check or set up for them.
  virtual void record(std::span<const WantedDestination> wanted, RecordMode mode) = 0;

  virtual std::unique_ptr<SourceReader> open(const Acquired& acquired) = 0;

  /// As `Ledger::is_idle`, and the source has nothing left to give.
  virtual bool is_idle(const DestinationRecord& destination) = 0;

  /// Whether it gives each row to one reader, so that every relay can work on one lane as a guest.
  virtual bool is_shared() { return false; }

  /// Comes before its lanes are woken for a commit, which an earlier read may have missed.
  virtual void note_commit() {}

  /// Null if commits cannot wake a relay, as things are set up at present.
  virtual std::unique_ptr<Doorbell> open_doorbell() { return nullptr; }
};

}  // namespace postrider::detail
