#include "sources/log/writers_watch.hpp"

namespace postrider::detail {
namespace {

constexpr Duration observe_interval{1000};
/// While reads cover many gaps, or wide ones that may hide a million uncommitted rows.
constexpr Duration brisk_observe_interval{100};
constexpr Seq many_numbers = 250;

}  // namespace

std::optional<std::vector<Writer>> WritersWatch::look_if_due(std::span<const Range> gaps,
                                                             Instant now) {
  if (cursor_.gaps().empty() || now < looked_at_ + interval_for(gaps)) return std::nullopt;
  std::vector<Writer> writers = log_.open_writers();
  cursor_.observe(writers);
  looked_at_ = now;
  looked_by_ = shared_.tick();
  return writers;
}

// The look must be later than the cursor's last, and than the drawing of each of its numbers.
void WritersWatch::learn_from(const Block& block) {
  if (!block.writers || block.begun < looked_by_ || block.request.unread.high < cursor_.high())
    return;
  cursor_.observe(*block.writers);
  looked_at_ = block.at;
  looked_by_ = block.read;
}

// Only what is seen of the writers lets gaps sleep.
Duration WritersWatch::interval_for(std::span<const Range> gaps) const {
  if (gaps.size() > gaps_in_a_read_) return {};
  Seq numbers = 0;
  for (const Range gap : gaps) numbers += gap.size();
  return numbers >= many_numbers ? brisk_observe_interval : observe_interval;
}

}  // namespace postrider::detail
