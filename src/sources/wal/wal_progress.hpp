#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <string>
#include <unordered_map>

#include "databases/wal.hpp"

namespace postrider::tables {

/// How far a stream may be confirmed: up to a commit, once every row before it is settled. It needs
/// memory only for the rows that are not, also behind one that takes long.
class WalProgress {
 public:
  /// These two are called in the order of the stream. A name may be unsettled only once.
  void add_row(const std::string& name);
  void add_end(const detail::Wal::Event& end);

  [[nodiscard]] bool is_unsettled(const std::string& name) const { return rows_.contains(name); }
  /// A name that is not unsettled changes nothing.
  void settle(const std::string& name);

  void confirm(detail::Wal& wal);

 private:
  /// Rows, and the ends of commits or of a backlog that follow them.
  struct Stretch {
    std::size_t unsettled = 0;
    std::uint64_t lsn = 0;
    bool ends_backlog = false;
  };
  using Stretches = std::list<Stretch>;

  void join_if_settled(Stretches::iterator stretch);

  Stretches stretches_{Stretch{}};  ///< the last has no end yet
  std::unordered_map<std::string, Stretches::iterator> rows_;
};

}  // namespace postrider::tables
