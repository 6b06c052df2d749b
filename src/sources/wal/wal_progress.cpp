#include "sources/wal/wal_progress.hpp"

#include <algorithm>
#include <iterator>

namespace postrider::tables {

void WalProgress::add_row(const std::string& name) {
  rows_.emplace(name, std::prev(stretches_.end()));
  ++stretches_.back().unsettled;
}

void WalProgress::add_end(const detail::Wal::Event& end) {
  const auto ended = std::prev(stretches_.end());
  ended->lsn = end.lsn;
  ended->ends_backlog = end.kind == detail::Wal::Event::Kind::backlog_ends;
  stretches_.emplace_back();
  join_if_settled(ended);
}

void WalProgress::settle(const std::string& name) {
  const auto row = rows_.extract(name);
  if (!row) return;
  --row.mapped()->unsettled;
  join_if_settled(row.mapped());
}

// Its end then waits for just the rows that the one before it does.
void WalProgress::join_if_settled(Stretches::iterator stretch) {
  if (stretch->unsettled > 0 || stretch == stretches_.begin() ||
      std::next(stretch) == stretches_.end()) {
    return;
  }
  Stretch& before = *std::prev(stretch);
  before.lsn = std::max(before.lsn, stretch->lsn);
  before.ends_backlog = before.ends_backlog || stretch->ends_backlog;
  stretches_.erase(stretch);
}

// Of the stretches that have ended, only the first can be settled.
void WalProgress::confirm(detail::Wal& wal) {
  const Stretch& first = stretches_.front();
  if (stretches_.size() == 1 || first.unsettled > 0) return;
  if (first.ends_backlog) wal.finish_backlog();
  wal.confirm(first.lsn);
  stretches_.pop_front();
}

}  // namespace postrider::tables
