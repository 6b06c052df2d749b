#include <fmt/core.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <mutex>
#include <utility>

#include <postrider/inbox.hpp>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/transformed.hpp"
#include "databases/inbox.hpp"
#include "message/behind.hpp"
#include "operations/pruner.hpp"
#include "transports/blocking_calls.hpp"

namespace postrider::inbox {
namespace {

using Clock = std::chrono::steady_clock;
using Messages = std::span<const Message* const>;

/// One batch is written while the lane reads the next.
constexpr std::size_t most_in_a_batch = 500;

/// Shared by the lanes.
class Filler {
 public:
  Filler(Database database, const std::string& consumer)
      : database_(std::move(database)), inbox_(detail::store_of(database_), consumer) {}

  void check() {
    detail::Store& store = detail::store_of(database_);
    store.schema().check();
    store.schema().require_unicode();
    if (const std::string why = store.why_read_only(); !why.empty()) throw TransientError(why);
    is_checked_ = true;
  }

  /// A batch is stored in its order, by one transaction or by one after another.
  std::vector<Outcome> deliver(std::span<const Parcel> parcels, const std::stop_token& stop) {
    const std::vector<const Message*> messages =
        detail::transformed(parcels, [](const Parcel& parcel) { return parcel.message.get(); });
    const Outcome of_all = put(messages);
    const bool goes_singly = messages.size() > 1 && of_all.ambiguous;
    std::vector<Outcome> outcomes;
    outcomes.reserve(messages.size());
    for (std::size_t at = 0; at < messages.size(); ++at) {
      if (at > 0 && parcels[at].follows && outcomes.back().kind != Outcome::Kind::delivered) {
        outcomes.push_back(detail::outcome_behind());
      } else {
        outcomes.push_back(goes_singly && !stop.stop_requested() ? put({&messages[at], 1})
                                                                 : of_all);
      }
    }
    return outcomes;
  }

  /// What a Consumer does between messages, since workers in SQL do not.
  void tend(const std::stop_token& stop) {
    const std::unique_lock lock(tending_, std::try_to_lock);
    if (!lock) return;
    try {
      if (!is_checked_) check();
      inbox_.sweep();
      if (Clock::now() >= prune_at_) prune_awhile(stop);
      is_failing_ = false;
    } catch (const Error& error) {
      if (std::exchange(is_failing_, true)) return;
      detail::log({LogLevel::warning, "cannot tend the inbox", {{"error", error.what()}}});
    }
  }

 private:
  /// A database has no answer that is surely about one message, so the lane judges by the others.
  Outcome put(Messages messages) {
    try {
      if (!is_checked_) check();
      inbox_.put(messages);
      return {Outcome::Kind::delivered};
    } catch (const Error& error) {
      const bool was_usable = is_checked_.exchange(false);
      const bool may_pass = dynamic_cast<const TransientError*>(&error) != nullptr;
      return {.kind = Outcome::Kind::unavailable,
              .reason = error.what(),
              .ambiguous = was_usable && (!may_pass || messages.size() == 1)};
    }
  }

  /// Deliveries wait meanwhile, so what is left over is for the next time.
  void prune_awhile(const std::stop_token& stop) {
    const Clock::time_point start = Clock::now();
    prune_at_ = start + std::chrono::minutes(1);
    const detail::SourceAdmin admin(database_);
    std::stop_source pause;
    const auto on_chunk = [&](std::int64_t /*rows*/) {
      if (stop.stop_requested() || Clock::now() - start > Duration(250)) pause.request_stop();
    };
    detail::prune(admin, {.is_consumer = true, .stop = pause.get_token(), .on_chunk = on_chunk});
    prune_at_ = start;
    if (pause.stop_requested()) return;
    prune_at_ += detail::prune_interval(admin.reports().retention().inbox_or_default());
  }

  Database database_;
  detail::Inbox inbox_;
  std::atomic<bool> is_checked_ = false;
  std::mutex tending_;
  Clock::time_point prune_at_{};
  bool is_failing_ = false;
};

}  // namespace

Endpoint endpoint(Database database, const std::string& consumer) {
  if (consumer.empty() || consumer.size() > 255 || !detail::is_text(consumer)) {
    throw ConfigError("a consumer's name must be 1 to 255 bytes of text");
  }
  const std::string address = detail::store_of(database).tables().address();
  const auto filler = std::make_shared<Filler>(std::move(database), consumer);
  return {.scheme = "inbox",
          .open = detail::on_own_thread({.deliver = std::bind_front(&Filler::deliver, filler),
                                         .batch_size = most_in_a_batch,
                                         .capacity = 2 * most_in_a_batch,
                                         .run_capacity = 2 * most_in_a_batch,
                                         .tend = std::bind_front(&Filler::tend, filler)}),
          .probe =
              [filler, consumer] {
                filler->check();
                return fmt::format("the database has an inbox for {:?}", consumer);
              },
          .address = address,
          .route = "consumer=" + consumer,
          .consumer = consumer};
}

}  // namespace postrider::inbox
