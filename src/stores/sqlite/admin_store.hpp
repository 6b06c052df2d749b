#pragma once

#include "core/admin_store.hpp"
#include "stores/sqlite/file.hpp"

namespace postrider::sqlite {

class AdminStore final : public detail::AdminStore {
 public:
  explicit AdminStore(File& file) : file_(file) {}

  std::vector<DestinationStatus> status() override;
  std::vector<detail::DeadLetter> list_dead(const detail::DeadFilter& filter,
                                            std::size_t limit) override;
  std::int64_t count_dead(const detail::DeadFilter& filter) override;
  std::int64_t replay(const detail::DeadFilter& filter) override;
  std::int64_t discard(const detail::DeadFilter& filter) override;

 private:
  File& file_;
};

}  // namespace postrider::sqlite
