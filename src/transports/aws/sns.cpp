#include "transports/aws/sns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "transports/aws/xml.hpp"

namespace postrider::aws::sns {
namespace {

constexpr std::string_view version = "2010-03-31";

void add_entry(Request& request, std::size_t index, const Entry& entry) {
  const std::string member = fmt::format("PublishBatchRequestEntries.member.{}.", index + 1);
  request.add_field(member + "Id", std::to_string(index));
  request.add_field(member + "Message", entry.packet.body());
  int number = 0;
  for (const auto& [name, value] : entry.packet.attributes()) {
    const std::string attribute = fmt::format("{}MessageAttributes.entry.{}.", member, ++number);
    request.add_field(attribute + "Name", name);
    request.add_field(attribute + "Value.DataType", "String");
    request.add_field(attribute + "Value.StringValue", value);
  }
  if (entry.group.empty()) return;
  request.add_field(member + "MessageGroupId", entry.group);
  request.add_field(member + "MessageDeduplicationId", entry.deduplication_id);
}

}  // namespace

Request publish(const Place& place, const Batch& batch) {
  Request request = Request::form("PublishBatch", version);
  request.add_field("TopicArn", place.arn_of(batch.name));
  for (std::size_t index = 0; index < batch.entries.size(); ++index) {
    add_entry(request, index, batch.entries[index]);
  }
  return request;
}

Results results_in(std::string_view body) {
  Results results;
  for (const std::string_view one : xml::elements(xml::element(body, "Successful"), "member")) {
    results[xml::text(one, "Id")];
  }
  for (const std::string_view one : xml::elements(xml::element(body, "Failed"), "member")) {
    results[xml::text(one, "Id")] =
        Fault::of_entry(xml::text(one, "Code"), xml::text(one, "Message"),
                        detail::to_lower(xml::text(one, "SenderFault")) == "true");
  }
  return results;
}

// The count among a topic's attributes would not do, since it lags.
Request list_subscriptions(const Place& place, const std::string& topic) {
  Request request = Request::form("ListSubscriptionsByTopic", version);
  request.add_field("TopicArn", place.arn_of(topic));
  return request;
}

std::optional<Fault> lack_of_subscriber(const Reply& reply) {
  if (reply.fault && reply.fault->cause == Fault::Cause::denied) {
    return Fault{Fault::Cause::refused,
                 "the relay may not see whether it has a subscription, without which SNS drops "
                 "messages. Allow sns:ListSubscriptionsByTopic, or add subscribers=optional to "
                 "the URL. AWS says: " +
                     reply.fault->reason};
  }
  if (reply.fault) return reply.fault;
  if (reply.body.find("ListSubscriptionsByTopicResult") == std::string::npos) {
    return Fault{Fault::Cause::unreachable, "the answer is not one of SNS's"};
  }
  // Until it is confirmed, a subscription has a word in place of its ARN, and gets nothing.
  const auto is_confirmed = [](std::string_view arn) { return arn.starts_with("arn:"); };
  if (std::ranges::any_of(xml::elements(reply.body, "SubscriptionArn"), is_confirmed) ||
      !xml::text(reply.body, "NextToken").empty()) {
    return std::nullopt;
  }
  return Fault{Fault::Cause::unheard,
               "it has no confirmed subscription, so SNS would drop messages"};
}

Request list_topics() { return Request::form("ListTopics", version); }

}  // namespace postrider::aws::sns
