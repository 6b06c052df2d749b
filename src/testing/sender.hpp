#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include <postrider/testing/conformance.hpp>

namespace postrider::testing {

std::string describe(const Message& message);
std::string describe(const Outcome& outcome);

/// A JSON message of `message_type`, with a new id.
Message make_message(std::string payload = "{}");
std::vector<Message> make_messages(std::size_t count);
/// The same, of one key.
std::vector<Message> make_run(std::size_t count);

std::vector<std::string> ids_of(const std::vector<Message>& messages);
/// Their ids, without repeats.
std::vector<std::string> first_arrivals(const std::vector<Message>& messages);

/// Plays the lane's part: opens a transport, for the source "orders", and keeps its receipts.
/// It calls `on_fault` for a second receipt for a ticket, an unknown ticket, a delivery out of
/// turn in a run, and a receipt after the transport is gone.
class Sender {
 public:
  using Tickets = std::vector<std::uint64_t>;

  using OnFault = std::function<void(const std::string&)>;

  Sender(const Endpoint& endpoint, OnFault on_fault, std::uint32_t replay_mark = 0);
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  ~Sender();

  [[nodiscard]] std::size_t capacity() const { return transport_->capacity(); }
  [[nodiscard]] std::size_t run_capacity() const { return transport_->run_capacity(); }

  /// One call of `Transport::send`.
  Tickets start(const std::vector<Message>& messages, bool as_run = false);

  /// The outcomes, in the order of `tickets`. Throws if they do not all come.
  std::vector<Outcome> wait(const Tickets& tickets) const;

  /// The outcomes so far, in the order of their tickets.
  [[nodiscard]] std::vector<Outcome> outcomes() const;

  /// Sends a window at a time, and waits.
  std::vector<Outcome> send(const std::vector<Message>& messages);
  Outcome send(const Message& message);
  /// Sends them at once, each following the one before, and waits.
  std::vector<Outcome> send_run(const std::vector<Message>& run) { return wait(start(run, true)); }

  /// Sends again, as a lane would, and says whether it was delivered in the end.
  [[nodiscard]] bool deliver(const Message& message);

  /// Destroys the transport.
  void close();

 private:
  [[nodiscard]] bool is_delivered(std::uint64_t ticket) const;
  void take(const std::vector<Receipt>& receipts);

  OnFault on_fault_;
  mutable std::mutex mutex_;
  std::uint64_t last_ticket_ = 0;
  std::map<std::uint64_t, Outcome> outcomes_;
  std::set<std::uint64_t> followers_;
  bool closed_ = false;
  std::unique_ptr<Transport> transport_;
};

}  // namespace postrider::testing
