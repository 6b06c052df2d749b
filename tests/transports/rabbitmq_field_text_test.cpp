#include <gtest/gtest.h>

#include <array>
#include <limits>

#include "transports/rabbitmq/field_text.hpp"

namespace postrider::rabbitmq {
namespace {

TEST(RabbitMqFieldText, AnArrayOfAnyValuesIsJson) {
  std::array<amqp_field_value_t, 5> entries{{
      {AMQP_FIELD_KIND_DECIMAL, {.decimal = {2, 12550}}},
      {AMQP_FIELD_KIND_DECIMAL, {.decimal = {3, static_cast<std::uint32_t>(-5)}}},
      {AMQP_FIELD_KIND_F64, {.f64 = std::numeric_limits<double>::infinity()}},
      {AMQP_FIELD_KIND_VOID, {}},
      {AMQP_FIELD_KIND_ARRAY, {.array = {0, nullptr}}},
  }};
  EXPECT_EQ(as_text({AMQP_FIELD_KIND_ARRAY, {.array = {5, entries.data()}}}),
            R"([125.50,-0.005,"inf",null,[]])");
}

}  // namespace
}  // namespace postrider::rabbitmq
