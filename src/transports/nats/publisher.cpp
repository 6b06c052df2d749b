#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include <postrider/json.hpp>
#include <postrider/nats.hpp>

#include "base/integer.hpp"
#include "base/json_text.hpp"
#include "message/envelopes/envelopes.hpp"
#include "message/route.hpp"
#include "net/broken.hpp"
#include "net/sender.hpp"
#include "transports/nats/connection.hpp"

namespace postrider::nats {
namespace {

using Kind = Outcome::Kind;
using net::Clock;

constexpr std::size_t most_unacked = 4000;

/// An ack is lost without a word when a stream changes its leader.
constexpr auto time_to_answer = std::chrono::seconds(10);

/// Starts the last token of the subject at which the server says which stream has a subject.
constexpr char question_prefix = 's';

constexpr int message_too_large = 10054;
constexpr int headers_too_large = 10097;
constexpr int cannot_store = 10077;  // for want of room, in the stream or for one subject
constexpr int first_copy_in_process = 10158;

/// Nothing for a reply that is not from a stream, but from somebody who subscribes to the subject.
std::optional<Outcome> read_ack(std::string_view body) {
  std::map<std::string, std::string_view> members;
  for (auto& member : detail::members_of(body)) members.insert(std::move(member));
  if (!members.contains("stream") || !members.contains("seq")) return std::nullopt;
  if (!members.contains("error")) {
    // A replicated stream of nats-server 2.10 remembers an id before it stores the message, and
    // acks a repeat of one that it refused, with no place in the stream.
    if (detail::parse_integer<std::uint64_t>(members["seq"]).value_or(0) == 0) {
      return Outcome{Kind::unavailable, "the stream knows the message's id, but has not stored it"};
    }
    return Outcome{Kind::delivered};
  }
  const nlohmann::json error = parse_json(members["error"]);
  const int code = error.value("err_code", 0);
  const bool passes = error.value("code", 0) == 503 || code == first_copy_in_process;
  return Outcome{code == message_too_large || code == headers_too_large ? Kind::rejected
                 : passes                                               ? Kind::unavailable
                                                                        : Kind::failed,
                 error.value("description", "the stream refuses the message"),
                 {},
                 code == cannot_store};
}

class Publisher final : public net::Sender {
 public:
  Publisher(SendSettings settings, const net::SenderContext& context)
      : settings_(std::move(settings)),
        subject_(settings_.subject),
        context_(context),
        connection_(settings_.servers, context.waiter) {}

  void exchange(net::Pending& pending) override {
    take_answers(pending);
    give_up_overdue(pending);
    while (pending.may_send()) pending.send_next([this](const Parcel& one) { publish(one); });
  }

  void wait() override {
    context_.waiter.sleep(sent_.empty() ? Clock::time_point::max() : answer_by());
  }

 private:
  using Ticket = net::Pending::Ticket;

  struct Sent {
    std::string subject{};
    Clock::time_point at{};
    /// Nobody heard it. For one of those with its subject, we have asked if a stream has that.
    bool is_unheard = false;
    std::vector<Ticket> asked_for{};
  };

  void publish(const Parcel& parcel) {
    std::string subject = subject_.render(*parcel.message, context_.source);
    if (const std::string fault = subject_fault(subject); !fault.empty())
      throw InvalidMessage(fault);
    const Packet packet(subject, connection_.reply_subject(std::to_string(parcel.ticket)), parcel,
                        net::deduplication_id(parcel, context_));
    connection_.publish(packet);
    sent_.emplace_hint(sent_.end(), parcel.ticket, Sent{std::move(subject), Clock::now()});
  }

  void take_answers(net::Pending& pending) {
    const auto [packets, errors] = connection_.take_arrivals();
    if (!packets.empty()) answered_at_ = Clock::now();
    std::map<std::string, std::vector<Ticket>> unheard;
    for (const Packet& packet : packets) {
      const std::string_view token = packet.subject().substr(packet.subject().rfind('.') + 1);
      const bool is_of_question = token.starts_with(question_prefix);
      const auto sent = sent_.find(
          detail::parse_integer<Ticket>(token.substr(is_of_question ? 1 : 0)).value_or(0));
      if (sent == sent_.end()) continue;
      newest_answered_ = std::max(newest_answered_, sent->first);
      if (is_of_question) {
        const Outcome outcome = explain_no_responders(sent->second.subject, packet);
        for (const Ticket ticket : std::exchange(sent->second.asked_for, {})) {
          answer(ticket, outcome, pending);
        }
      } else if (natsMsg_IsNoResponders(packet.get())) {
        sent->second.is_unheard = true;
        unheard[sent->second.subject].push_back(sent->first);
      } else if (std::optional<Outcome> outcome = read_ack(packet.body())) {
        answer(sent->first, std::move(*outcome), pending);
      }
    }
    for (auto& [subject, tickets] : unheard) {
      const auto last = sent_.find(tickets.back());
      if (last == sent_.end()) continue;
      connection_.ask_for_stream(subject, question_prefix + std::to_string(last->first));
      last->second.asked_for = std::move(tickets);
    }
    for (const std::string& error : std::set(errors.begin(), errors.end())) {
      take_error(error, pending);
    }
  }

  void answer(Ticket ticket, Outcome outcome, net::Pending& pending) {
    outcome.of_route = !subject_.is_constant();
    pending.answer(ticket, std::move(outcome));
    sent_.erase(ticket);
  }

  // A stream that is starting, or electing a leader, is just as silent as one that is absent.
  [[nodiscard]] Outcome explain_no_responders(const std::string& subject,
                                              const Packet& reply) const {
    try {
      if (const auto stream = stream_in(reply)) {
        return {Kind::unavailable, fmt::format("the stream {:?} does not answer", *stream)};
      }
    } catch (const net::Broken& unknown) {
      return {Kind::unavailable, unknown.what()};
    }
    return {subject_.is_constant() ? Kind::unavailable : Kind::unroutable,
            fmt::format("no stream has the subject {:?}; add it to one", subject)};
  }

  // The library keeps only the last error, so one that is missed here ends as a missing ack.
  void take_error(const std::string& error, net::Pending& pending) {
    constexpr std::string_view before_subject = "for Publish to \"";
    const std::size_t start = error.find(before_subject);
    if (subject_.is_constant() || start == std::string::npos) throw net::Broken(error);
    std::string_view denied = std::string_view(error).substr(start + before_subject.size());
    denied = denied.substr(0, denied.rfind('"'));
    const bool is_question = denied == connection_.subject_for_streams();
    std::vector<Ticket> tickets;
    for (const auto& [ticket, sent] : sent_) {
      if (is_question ? sent.is_unheard : sent.subject == denied) tickets.push_back(ticket);
    }
    for (const Ticket ticket : tickets) answer(ticket, {Kind::unavailable, error}, pending);
  }

  /// An answer to a later message shows that the connection works, and that this one's stream does
  /// not. Without one, it may just stand behind others on a slow connection.
  [[nodiscard]] bool is_oldest_overtaken() const {
    return sent_.begin()->first <= newest_answered_;
  }

  [[nodiscard]] Clock::time_point answer_by() const {
    const Clock::time_point sent_at = sent_.begin()->second.at;
    return (is_oldest_overtaken() ? sent_at : std::max(sent_at, answered_at_)) + time_to_answer;
  }

  void give_up_overdue(net::Pending& pending) {
    while (!sent_.empty() && Clock::now() >= answer_by()) {
      if (!is_oldest_overtaken()) throw net::Broken("no ack in time");
      answer(sent_.begin()->first, {Kind::unanswered, "no ack in time"}, pending);
    }
  }

  const SendSettings settings_;
  const detail::Route subject_;
  const net::SenderContext& context_;
  Connection connection_;
  std::map<Ticket, Sent> sent_;
  Ticket newest_answered_ = 0;
  Clock::time_point answered_at_;
};

void require_interest(Connection& connection, const std::string& stream) {
  nlohmann::json info;
  try {
    info = connection.ask("STREAM.INFO." + stream, "");
  } catch (const net::Broken&) {
    return;  // a relay needs no right to ask that
  }
  if (info.value("/config/retention"_json_pointer, "") == "interest" &&
      info.value("/state/consumer_count"_json_pointer, 0) == 0) {
    throw Error(fmt::format(
        "the stream {:?} has interest retention and no consumer, so it confirms messages and drops "
        "them. Create its consumers first",
        stream));
  }
}

std::string probe(const SendSettings& settings, const net::Waiter& waiter) {
  Connection connection(settings.servers, waiter);
  if (!detail::Route(settings.subject).is_constant()) {
    const std::string error = error_in(connection.ask("INFO", ""));
    if (!error.empty()) throw Error(error);
  } else if (const auto stream = connection.stream_of(settings.subject)) {
    require_interest(connection, *stream);
  } else {
    throw Error(fmt::format("no stream has the subject {:?}; add it to one", settings.subject));
  }
  return "the login works, and JetStream is on";
}

}  // namespace

Endpoint endpoint(const std::string& url, Envelope envelope) {
  const SendSettings settings = SendSettings::parse(url, detail::usual_topic(envelope));
  return with_envelope(net::make_endpoint({.scheme = "nats",
                                           .broker = settings.servers.name(),
                                           .capacity = most_unacked,
                                           .spare_capacity = most_unacked,
                                           .connect = net::connect_as<Publisher>(settings),
                                           .probe = std::bind_front(probe, settings),
                                           .address = settings.address,
                                           .route = settings.route,
                                           .routes = detail::RouteNames({settings.subject})}),
                       envelope);
}

}  // namespace postrider::nats
