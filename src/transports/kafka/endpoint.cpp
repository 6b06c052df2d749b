#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <postrider/errors.hpp>
#include <postrider/kafka.hpp>

#include "message/envelopes/envelopes.hpp"
#include "message/route.hpp"
#include "transports/kafka/client.hpp"
#include "transports/kafka/key_survey.hpp"
#include "transports/kafka/producer.hpp"

namespace postrider::kafka {
namespace {

constexpr std::size_t most_records = 20'000;

/// Kafka keeps order only within a topic, so nobody gets one for each type without asking.
std::string choice_of_topics(std::string_view for_each_type) {
  return fmt::format(
      "Add ?topic=NAME to the URL for one topic, which keeps each key's order, or ?topic={} for a "
      "topic for each type, with no order between a key's types",
      for_each_type);
}

void wrap_for_topic_of_aggregate(Message& message, const detail::WrapContext& context) {
  if (message.key && !message.headers.contains("aggregatetype")) {
    throw ConfigError(
        "the message has no header aggregatetype, and the Kafka URL names no topic. " +
        choice_of_topics(detail::usual_topic(Envelope::debezium)));
  }
  detail::wrap_debezium(message, context);
}

/// Whether the route can be told to lead to `topic`, without a message.
bool leads_to(const std::string& route, std::string_view topic) {
  const std::size_t placeholder = route.find('{');
  if (placeholder == std::string::npos) return topic == route;
  return placeholder > 0 && topic.starts_with(route.substr(0, placeholder));
}

void require_fit_keys(const Settings& settings, const std::set<std::string>& topics,
                      const net::Waiter& waiter) {
  KeySurvey survey(settings, waiter);
  for (survey.add(topics); !survey.empty();) {
    for (const KeyFinding& finding : survey.read()) {
      if (finding.result != KeyFinding::Result::fit) throw Error(finding.fault);
    }
  }
}

/// All topics share librdkafka's queue, so one that is stuck could fill it for the others.
std::size_t room_in_queue(const Settings& settings) {
  const std::size_t most = std::stoul(settings.value_of("queue.buffering.max.messages"));
  return most == 0 ? 2 * most_records : std::min(most, 2 * most_records);
}

std::string probe(const Settings& settings, const net::Waiter& waiter) {
  const Client client(settings, waiter);
  std::set<std::string> topics = client.list_topics();
  std::erase_if(topics, [&](const std::string& topic) { return !leads_to(settings.topic, topic); });
  if (topics.empty() && detail::Route(settings.topic).is_constant()) {
    throw Error(fmt::format("there is no topic {:?}; create it", settings.topic));
  }
  if (settings.surveys_keys && !topics.empty()) require_fit_keys(settings, topics, waiter);
  return "the login works";
}

}  // namespace

Endpoint endpoint(const std::string& url, Envelope envelope) {
  Settings settings = Settings::parse(url, RD_KAFKA_PRODUCER, "");
  const bool names_topic = !settings.topic.empty();
  const bool is_debezium = envelope == Envelope::debezium;
  if (!names_topic && !is_debezium) {
    throw ConfigError("the Kafka URL names no topic. " + choice_of_topics("{type}") +
                      ". The second is what such a URL used to mean");
  }
  if (!names_topic) settings.topic = detail::usual_topic(envelope);
  if (detail::Route(settings.topic).is_constant()) {
    if (const std::string fault = topic_fault(settings.topic); !fault.empty())
      throw ConfigError(fault);
  }
  settings.surveys_keys = is_debezium && !settings.key_converter;
  const std::size_t room = room_in_queue(settings);
  const std::size_t capacity = std::min(room, most_records);
  const Endpoint plain = net::make_endpoint({.scheme = "kafka",
                                             .broker = settings.broker,
                                             .capacity = capacity,
                                             .spare_capacity = room - capacity,
                                             .run_capacity = most_records,
                                             .connect = std::bind_front(make_producer, settings),
                                             .probe = std::bind_front(probe, settings),
                                             .address = settings.address,
                                             .route = "topic=" + settings.topic,
                                             .routes = detail::RouteNames({settings.topic})});
  return names_topic ? with_envelope(plain, envelope)
                     : detail::with_wrap(plain, wrap_for_topic_of_aggregate);
}

}  // namespace postrider::kafka
