#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include <postrider/message.hpp>

namespace postrider {

/// A destination's answer to one message.
struct Outcome {
  enum class Kind : std::uint8_t {
    delivered,    ///< the destination confirmed this very message, and routed it
    failed,       ///< this message, for now: spends an attempt
    unroutable,   ///< nobody subscribes to it: it waits for a taker, and spends no attempt
    rejected,     ///< this message, for good: dead at once
    unavailable,  ///< the destination takes nothing: spends no attempt
    unanswered,   ///< sent, then a timeout or a lost connection: an outage, unless others pass
  };

  Kind kind = Kind::failed;
  std::string reason{};    ///< stored and logged, so it holds no payload and no secret
  Duration retry_after{};  ///< the least wait that the destination asked for
  /// For `unavailable`: the answer may be about this message alone, as with an HTTP 404. It is then
  /// judged as silence is: an outage, unless others pass.
  bool ambiguous = false;
  /// For `delivered` and `unroutable`, from a broker that may deny a topic which it has: the topic.
  /// Once one has taken a message, it is never held to be unroutable. Only the first `delivered`
  /// of a transport needs to name it.
  std::string topic{};
  /// For `unavailable` and `unanswered`: it says nothing of other routes, as an HTTP 429 does not.
  bool of_route = false;
  /// For `unavailable`: it was not tried, since an earlier parcel of its run was not delivered.
  bool is_behind = false;
};

/// One attempt to send one message.
struct Parcel {
  std::uint64_t ticket = 0;  ///< names this attempt in its Receipt
  std::shared_ptr<const Message> message{};
  int attempt = 1;
  /// An envelope has changed the message, and escaped the own headers that were in its way.
  bool is_wrapped = false;
  /// How often an operator has replayed the message. A broker that drops a repeated id must get
  /// another id for each.
  int replays = 0;
  /// It is the next message of the same key and route as the parcel before it in this `send`, and
  /// its ticket is the next too. Such parcels make a *run*; see `Transport::run_capacity`.
  bool follows = false;
};

struct Receipt {
  std::uint64_t ticket = 0;
  Outcome outcome{};
};

/// A connection to a destination, owned by one lane and called from one thread. The lane keeps the
/// order, retries, and replaces a transport that stays silent for too long.
class Transport {
 public:
  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;

  /// Abandons what is unanswered, returns promptly, and reports nothing afterwards.
  virtual ~Transport() = default;

  /// Starts sending, and returns without waiting for the network. Each parcel gets one Receipt.
  /// It connects when it has to, and again after a lost connection.
  virtual void send(std::vector<Parcel> parcels) = 0;

  /// How many parcels may be unanswered at once.
  [[nodiscard]] virtual std::size_t capacity() const = 0;
  /// How many more it can bear for routes that are slow to answer, so that these hold up no others.
  [[nodiscard]] virtual std::size_t spare_capacity() const { return 0; }
  /// How many more it can bear that follow another. With none, a key has one message in flight.
  /// With any, it promises that such a parcel never arrives unless the one before it has, whatever
  /// fails, and that a run's deliveries are reported in order. A run ends at its first other
  /// outcome, which must be the one that this parcel would have had alone.
  [[nodiscard]] virtual std::size_t run_capacity() const { return 0; }
};

/// What a lane gives the transport that it opens.
struct TransportContext {
  std::string source{};  ///< the name of the source, for `{source}` in routes
  /// Takes receipts, from any thread and also from inside `send`. It does not block.
  std::function<void(std::vector<Receipt>)> report{};
  /// For brokers that drop a repeated id. It is random for each destination, the same through
  /// retries and restarts, and new after a rewind, whose messages must arrive again.
  std::uint32_t replay_mark = 0;
};

/// How to reach a destination.
struct Endpoint {
  /// The kind of destination, such as `amqp` or `http`, the same with and without TLS. The
  /// database records it, so that a relay of another kind cannot consume the destination's
  /// messages.
  std::string scheme{};
  /// Called for each lane, from any thread. It does not wait for the network.
  std::function<std::unique_ptr<Transport>(TransportContext)> open{};
  /// Optional, for `postrider doctor`: tries the destination without sending a message. Returns
  /// what it found, or throws an Error that says what is wrong.
  std::function<std::string()> probe{};
  /// Optional: its servers, and where on them messages go, such as a topic. The database records
  /// both, so that no relay sends a share of the messages elsewhere. They must hold no secret.
  std::string address{};
  std::string route{};
  /// Optional, where messages go to several routes that can fail apart: names a message's route,
  /// as in `type=OrderPaid`. Operators see the name, so it is 1 to 255 bytes of text with no
  /// secret. It is called for each message, from any thread, and does not throw.
  std::function<std::string(const Message&)> route_of{};
  bool routes_by_key = false;  ///< no two keys share a route, and a name ends in `key=KEY`
  std::string consumer{};  ///< whose inbox it is, if it is one. A broker's queue is named after it.
};

/// An endpoint from a blocking function, which each lane calls on a thread of its own. An exception
/// counts as `failed`, and its text, which may quote the payload, is dropped. The stop token asks a
/// call to give up, because the lane no longer waits. A call that has not returned two seconds
/// later is left behind: it may overlap later calls and outlive the Relay, so the function should
/// own what it uses.
Endpoint make_endpoint(std::string scheme,
                       std::function<Outcome(const Message&, std::stop_token)> deliver);

/// A message that a Receiver passes on without waiting for it.
struct Arrival {
  Message message{};
  std::string topic{};  ///< or the subject, the address or the routing key that it came under
  std::string scope{};  ///< within which its sender's ids are unique; if empty, the topic
  /// Where the broker keeps it, if that is the same at each delivery and for no other message.
  std::string place{};
  bool holds_up_all = false;  ///< the broker sends no other until this one is acknowledged
  /// Call it at most once, from any thread and in any order. It does not block, and does nothing
  /// once the message is bound to come again.
  std::function<void()> acknowledge{};
};

/// What a consumer wants from a Receiver.
struct Subscription {
  std::string consumer{};            ///< its name, and by default its queue's
  std::vector<std::string> types{};  ///< those that it has handlers for
  /// Returns once the messages are applied or stored, and only then may they be acknowledged.
  /// If it throws, they must come again. It may take long, and is never called concurrently.
  std::function<void(std::span<const Message>)> handle{};
  std::size_t workers = 1;  ///< how many of the messages of one call it handles side by side

  // The rest is optional. A relay sets it, and a Receiver may ignore it.

  /// Takes each message in place of `handle`, in the order of arrival. It does not block.
  std::function<void(Arrival)> take{};
  /// Hears why nothing can be received, and an empty text once that is over. It does not block.
  std::function<void(const std::string&)> on_trouble{};
  bool wants_other_types = false;  ///< more than `types` can name
  bool wants_queue_alone = false;  ///< so it waits while the queue has another consumer
};

/// The receiving side of a transport.
class Receiver {
 public:
  Receiver() = default;
  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  virtual ~Receiver() = default;

  /// Passes messages on, in the order of their arrival, until `stop`. It rides out outages, and
  /// may be called again once it has returned.
  virtual void run(const Subscription& subscription, std::stop_token stop) = 0;

  /// Optional, as are the two below: its servers, and where on them it receives. The database of a
  /// relay records it, so it must hold no secret.
  [[nodiscard]] virtual std::string address() const { return {}; }

  /// The queue, group or durable consumer that `run` would read. Throws ConfigError if `run` would.
  [[nodiscard]] virtual std::string queue_of(const Subscription& /*subscription*/) const {
    return {};
  }

  /// As `Endpoint::probe`. It takes no message.
  [[nodiscard]] virtual std::string probe() const { return "there is nothing to connect to"; }
};

}  // namespace postrider
