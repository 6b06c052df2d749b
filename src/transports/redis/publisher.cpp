#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

#include <postrider/errors.hpp>
#include <postrider/redis.hpp>

#include "base/text.hpp"
#include "message/route.hpp"
#include "net/broken.hpp"
#include "net/sender.hpp"
#include "transports/redis/checks.hpp"
#include "transports/redis/entry.hpp"

namespace postrider::redis {
namespace {

using Kind = Outcome::Kind;

constexpr std::size_t most_unconfirmed = 4000;
constexpr std::size_t batch_bytes = std::size_t{16} * 1024 * 1024;

/// A command behind a batch, whose reply must count so many for the batch to be confirmed.
struct Safeguard {
  Command command{};
  int wanted = 0;
  const char* failure = "";
};

std::vector<Safeguard> safeguards_for(const SendSettings& settings, const ServerSettings& server) {
  require_durability(settings, server);
  const std::string timeout = std::to_string(settings.timeout.count());
  std::vector<Safeguard> safeguards;
  if (settings.needs_disk && server.has_waitaof()) {
    safeguards.push_back({{"WAITAOF", "1", "0", timeout},
                          1,
                          "the append-only file was not synced in time; check appendfsync"});
  }
  if (const int replicas = settings.replicas.value_or(0); replicas > 0) {
    safeguards.push_back({{"WAIT", std::to_string(replicas), timeout},
                          replicas,
                          "too few replicas got the entry in time"});
  }
  return safeguards;
}

/// Sends one batch at a time. The server reads nothing more while it waits for its disk, so each
/// further batch in flight would wait for a sync of its own.
class Publisher final : public net::Sender {
 public:
  Publisher(SendSettings settings, const net::SenderContext& context)
      : settings_(std::move(settings)),
        stream_(settings_.stream),
        context_(context),
        connection_(primary_for(settings_, context.waiter).connection) {
    const ServerSettings server(*connection_);
    safeguards_ = safeguards_for(settings_, server);
    most_value_bytes_ = server.most_value_bytes();
  }

  void exchange(net::Pending& pending) override {
    while (const std::optional<Reply> reply = connection_->next()) {
      sent_.empty() ? take_safeguard(*reply) : take_answer(*reply, pending);
      if (is_idle()) end_batch(pending);
    }
    if (is_idle()) start_batch(pending);
  }

  void wait() override { connection_->wait(); }

 private:
  using Ticket = net::Pending::Ticket;

  struct Sent {
    Ticket ticket = 0;
    std::string stream{};
  };

  [[nodiscard]] bool is_idle() const { return sent_.empty() && awaited_safeguards_ == 0; }

  void start_batch(net::Pending& pending) {
    while (pending.may_send() && connection_->unsent_bytes() < batch_bytes) {
      pending.send_next([this](const Parcel& parcel) { add(parcel); });
    }
    if (sent_.empty()) return;
    for (const Safeguard& one : safeguards_) connection_->send(one.command, settings_.timeout);
    awaited_safeguards_ = safeguards_.size();
  }

  void add(const Parcel& parcel) {
    std::string stream = stream_.render(*parcel.message, context_.source);
    if (stream.empty()) throw InvalidMessage("the stream's name is empty");
    if (parcel.message->payload.size() > most_value_bytes_) {
      throw InvalidMessage(fmt::format(
          "the payload is over the server's proto-max-bulk-len of {} bytes", most_value_bytes_));
    }
    Command command{"XADD", stream};
    if (settings_.most_entries > 0) {
      command.insert(command.end(), {"MAXLEN", "~", std::to_string(settings_.most_entries)});
    }
    command.emplace_back("*");
    append_fields(parcel, command);
    connection_->send(command);
    sent_.push_back({parcel.ticket, std::move(stream)});
  }

  void take_answer(const Reply& reply, net::Pending& pending) {
    const Sent sent = std::move(sent_.front());
    sent_.pop_front();
    if (!reply.is_error) return stored_.push_back(sent.ticket);
    // Another connection may reach another server.
    if (refuses_all(reply) || (reply.is("MOVED ") && stream_.is_constant())) {
      reason_to_leave_ = reply.text;
      return pending.answer(sent.ticket, {Kind::unavailable, reply.text});
    }
    pending.answer(sent.ticket, outcome_of(reply, sent.stream));
  }

  [[nodiscard]] Outcome outcome_of(const Reply& error, const std::string& stream) const {
    if (error.is("ERR Protocol error: invalid bulk length")) {
      return {Kind::rejected, "the payload is over the server's proto-max-bulk-len"};
    }
    // A large entry counts against the memory while the server reads it.
    if (error.is("OOM "))
      return {.kind = Kind::unavailable, .reason = error.text, .ambiguous = true};
    return {.kind = Kind::unavailable,
            .reason = fmt::format("the stream {:?}: {}{}", detail::to_text(stream, 300), error.text,
                                  error.is("MOVED ") ? "; a destination reaches one node" : ""),
            .ambiguous = error.is("ERR "),
            .of_route = !stream_.is_constant()};
  }

  void take_safeguard(const Reply& reply) {
    const Safeguard& safeguard = safeguards_.at(safeguards_.size() - awaited_safeguards_--);
    const std::int64_t count = reply.items.empty() ? reply.number : reply.items.front().number;
    if (count < safeguard.wanted)
      throw net::Unavailable(reply.is_error ? reply.text : safeguard.failure);
  }

  void end_batch(net::Pending& pending) {
    for (const Ticket ticket : std::exchange(stored_, {}))
      pending.answer(ticket, {Kind::delivered});
    if (!reason_to_leave_.empty()) throw net::Unavailable(reason_to_leave_);
  }

  const SendSettings settings_;
  const detail::Route stream_;
  const net::SenderContext& context_;
  std::unique_ptr<Connection> connection_;
  std::vector<Safeguard> safeguards_;
  std::size_t most_value_bytes_ = 0;
  std::deque<Sent> sent_;
  std::vector<Ticket> stored_;  ///< in the server's memory, and not yet confirmed
  std::size_t awaited_safeguards_ = 0;
  std::string reason_to_leave_;
};

}  // namespace

Endpoint endpoint(const std::string& url, Envelope envelope) {
  const SendSettings settings = SendSettings::parse(url);
  return with_envelope(net::make_endpoint({.scheme = "redis",
                                           .broker = settings.servers.name(),
                                           .capacity = most_unconfirmed,
                                           .connect = net::connect_as<Publisher>(settings),
                                           .probe = std::bind_front(probe_sending, settings),
                                           .address = settings.address,
                                           .route = settings.route,
                                           .routes = detail::RouteNames({settings.stream})}),
                       envelope);
}

}  // namespace postrider::redis
