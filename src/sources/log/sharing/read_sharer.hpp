#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "sources/log/log_cursor.hpp"
#include "sources/log/sharing/block_size.hpp"
#include "sources/log/sharing/shared_reads.hpp"
#include "sources/log/writers_watch.hpp"

namespace postrider::detail {

/// Moves one lane's cursor over its gaps and the tail: by the blocks that others have read, by
/// reading a block for them, or, where no other lane is near, by a read for itself.
class ReadSharer {
 public:
  /// Hears of each portion that the cursor has passed. False ends the read there.
  using Listener = std::function<bool(const Portion&)>;

  ReadSharer(Log& log, LogCursor& cursor, WritersWatch& writers, SharedReads& shared,
             const Lease& lease, std::size_t gaps_in_a_read);
  ReadSharer(const ReadSharer&) = delete;
  ReadSharer& operator=(const ReadSharer&) = delete;
  ~ReadSharer() { shared_.leave(member_); }

  void serve(const Destination& destination, const std::function<void()>& wake);
  /// A checkpoint of the lane that may have begun a line is stored.
  void note_parking() { parked_by_ = shared_.tick(); }

  /// As `SourceReader::read`. If it throws, the cursor has passed none of the lane's rows.
  std::optional<SourceRows> read(const Lease& lease, Budget budget, Instant now,
                                 const Listener& listener);

 private:
  struct Reading;

  bool take_offers(Reading& reading);
  bool take(Reading& reading, const SharedReads::Offers& offers, const SharedReads::Offer& offer);
  [[nodiscard]] bool is_in_doubt(const Portion& portion, const SharedReads::Offers& offers,
                                 Seq last_parked) const;
  bool read_again(const Reading& reading, Portion& portion);
  bool fetch(Reading& reading);
  void pass(Reading& reading, Portion portion, Tick read);

  Log& log_;
  LogCursor& cursor_;
  WritersWatch& writers_;
  SharedReads& shared_;
  const SharedReads::Member member_;
  const std::size_t gaps_in_a_read_;
  std::function<void()> wake_ = [] {};
  BlockSize block_size_;
  Tick parked_by_ = 0;
  bool is_in_backlog_ = false;
};

}  // namespace postrider::detail
