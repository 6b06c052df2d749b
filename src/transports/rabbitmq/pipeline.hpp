#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <postrider/transport.hpp>

namespace postrider::rabbitmq {

/// A parcel with its route.
struct Addressed {
  Parcel parcel{};
  std::string exchange{};
  std::string routing_key{};
};

/// Decides what may be published next, and which parcel each answer of the broker is about. Every
/// parcel that is added gets one receipt. There is no I/O here.
class Pipeline {
 public:
  static constexpr std::size_t capacity = 4000;

  void add(Addressed addressed) { waiting_.push_back(std::move(addressed)); }
  [[nodiscard]] bool has_waiting() const { return !waiting_.empty(); }

  /// What to publish now, if anything. Follow it with `published` or `refuse_next`.
  [[nodiscard]] const Addressed* next() const;
  void published();
  void refuse_next(Outcome outcome);

  /// The broker returns an unroutable message before it acknowledges it.
  void returned(std::string_view message_id);
  void acknowledged(std::uint64_t tag, bool multiple);
  void refused(std::uint64_t tag, bool multiple);

  /// One message closed the channel, and the broker does not say which. If it was alone in flight,
  /// it gets `charge`. Otherwise those in flight go again singly, until it does so once more.
  void channel_closed(const Outcome& charge);

  /// Answers all parcels, but still expects the confirms of those in flight.
  void blocked(const Outcome& outcome);

  void connection_lost(const Outcome& for_in_flight, const Outcome& for_waiting);

  void answer(const Parcel& parcel, Outcome outcome);
  std::vector<Receipt> take_receipts();

 private:
  struct InFlight {
    Addressed addressed{};
    bool returned = false;
    bool answered = false;
  };

  void settle(std::uint64_t tag, bool multiple, Outcome (*outcome_of)(const InFlight&));
  void answer_all(const Outcome& for_in_flight, const Outcome& for_waiting);
  void answer_once(InFlight& flight, Outcome outcome);
  void forget_channel();

  std::deque<Addressed> waiting_;
  std::map<std::uint64_t, InFlight> in_flight_;  ///< by the channel's delivery tag
  std::unordered_map<std::string_view, InFlight*> by_id_;
  std::uint64_t last_tag_ = 0;
  /// Falls to 1 when the channel closes, and grows with each confirm once no suspect is left. So a
  /// run of bad messages does not send the whole window again for each of them.
  std::size_t limit_ = capacity;
  std::size_t suspects_ = 0;
  std::vector<Receipt> receipts_;
};

}  // namespace postrider::rabbitmq
