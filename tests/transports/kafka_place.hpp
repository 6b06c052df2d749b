#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "transports/broker_fixture.hpp"

namespace postrider::test {

std::string kafka_url();

/// Makes the topic PREFIX.OrderPlaced, and returns `topic=PREFIX.{type}`.
std::string new_topic(int partitions = 1, const std::map<std::string, std::string>& config = {});

enum class KafkaWay : std::uint8_t { direct, proxied, secure, small_topic };

BrokerPlace kafka_place(KafkaWay way);

}  // namespace postrider::test
