#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sources/mapping/named_rows.hpp"
#include "sources/source.hpp"

namespace postrider::tables {

/// The part of a reader that sources of named rows share. It numbers the rows, far above those of
/// the log, gives the ledger a copy of each that is parked, and tells the source what became of it.
class CopyingReader : public detail::SourceReader {
 public:
  /// Where relays work beside each other, each draws its numbers `apart` from the others'.
  explicit CopyingReader(const detail::Acquired& acquired, detail::Seq apart = 0);

  std::optional<detail::SourceRows> read(const detail::Lease& lease, detail::Budget budget,
                                         detail::Instant now) final;
  void prepare(detail::Checkpoint& checkpoint) final;
  void settle(const detail::Checkpoint& checkpoint) final;
  void on_done(detail::Seq seq) final;
  void recall(const detail::ParkedRequest& request, const detail::ParkedRows& read) final;
  std::vector<detail::Seq> withdrawn(bool must_look, detail::Instant now) final;
  [[nodiscard]] std::size_t kept_bytes() const override { return kept_bytes_; }

 protected:
  /// Each row comes once, until it is marked. Nothing if the lease is lost.
  virtual std::optional<NamedRows> read_named(const detail::Lease& lease, detail::Budget budget,
                                              detail::Instant now) = 0;

  /// Parked rows are stored by now. It also takes rows that were delivered from their parked copy.
  /// Throws if a mark does not take, and is then called again with the same results.
  virtual void mark(const Results& results) = 0;

  /// Those of the rows that the application has taken back.
  virtual std::set<std::string> no_longer_waiting(std::span<const std::string> row_ids) = 0;

  /// Whether nobody else can change an unsettled row at present.
  [[nodiscard]] virtual bool has_locked(const std::string& /*name*/) const { return false; }

  /// What each checkpoint stores.
  detail::Position& position() { return position_; }

 private:
  /// What the source last said of a row.
  struct Sighting {
    detail::Instant at{};
    /// Then it gets no mark, which would lose it if it waits again by now.
    bool was_withdrawn = false;
  };

  struct FreshRow : NamedRow {
    Sighting seen{};
  };

  struct ParkedRow {
    std::string name{};
    int attempts = 0;
    Sighting seen{};
  };

  /// What the source is yet to be told of the checkpoint that is under way.
  struct Marks {
    /// First, so that no other relay finds these rows both unparked and waiting.
    Results before{};
    Results after{};
  };

  using FreshRows = std::unordered_map<detail::Seq, FreshRow>;

  FreshRow take_out(FreshRows::iterator row);
  void finish(FreshRows::iterator row);
  Marks marks_for(detail::Checkpoint& checkpoint);
  void park(const detail::Parking& parking, std::vector<detail::Copy>& copies, Results& results);

  detail::Position position_;
  detail::Seq last_seq_;
  FreshRows unsettled_;
  std::size_t kept_bytes_ = 0;               ///< of their payloads
  Results finished_;                         ///< for the next checkpoint
  std::map<detail::Seq, ParkedRow> parked_;  ///< those that the lane may have in memory
  std::optional<Marks> marks_;
  detail::Instant look_at_;
};

}  // namespace postrider::tables
