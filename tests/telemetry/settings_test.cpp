#include "telemetry/otlp/settings.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <postrider/log.hpp>

// Nothing here makes an exporter, so no address is ever contacted.
namespace postrider::otlp {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class OtlpSettings : public testing::Test {
 protected:
  OtlpSettings() {
    set_logger([this](const LogRecord& record) { log_ += format_log_line(record); });
  }
  ~OtlpSettings() override { set_logger({}); }

  /// The names are given without `OTEL_`. An endpoint is set unless `variables` has its own.
  std::optional<Settings> read(Headers variables) {
    log_.clear();
    variables.emplace("EXPORTER_OTLP_ENDPOINT", "http://collector.invalid");
    return read_settings([&](const std::string& name) { return variables[name.substr(5)]; }, "app");
  }

  std::string log_;
};

TEST_F(OtlpSettings, TracingIsOffUnlessAskedFor) {
  for (const Headers& variables :
       {Headers{{"EXPORTER_OTLP_ENDPOINT", ""}}, Headers{{"SDK_DISABLED", "TRUE"}},
        Headers{{"TRACES_EXPORTER", "none"}}}) {
    EXPECT_FALSE(read(variables));
    EXPECT_EQ(log_, "");
  }
  EXPECT_TRUE(read({{"SDK_DISABLED", "false"}}));
  EXPECT_EQ(read({{"EXPORTER_OTLP_ENDPOINT", ""}, {"TRACES_EXPORTER", "console, otlp"}})->url,
            "http://localhost:4318/v1/traces");
}

TEST_F(OtlpSettings, OnlyTheGeneralEndpointGetsAPath) {
  EXPECT_EQ(read({})->url, "http://collector.invalid/v1/traces");
  EXPECT_EQ(read({{"EXPORTER_OTLP_ENDPOINT", "https://a.invalid/otlp/?tenant=1"}})->url,
            "https://a.invalid/otlp/v1/traces?tenant=1");
  EXPECT_EQ(read({{"EXPORTER_OTLP_TRACES_ENDPOINT", "http://b.invalid/in"}})->url,
            "http://b.invalid/in");
}

TEST_F(OtlpSettings, WhatCannotBeSpokenTurnsTracingOffAndSaysSo) {
  EXPECT_TRUE(read({{"EXPORTER_OTLP_PROTOCOL", "http/protobuf"}}));
  EXPECT_TRUE(
      read({{"EXPORTER_OTLP_PROTOCOL", "grpc"}, {"EXPORTER_OTLP_TRACES_PROTOCOL", "http/json"}}));
  for (const auto& [name, value] : {std::pair{"EXPORTER_OTLP_PROTOCOL", "grpc"},
                                    {"TRACES_EXPORTER", "zipkin"},
                                    {"EXPORTER_OTLP_ENDPOINT", "collector.invalid:4318"},
                                    {"EXPORTER_OTLP_ENDPOINT", "file:///spans"}}) {
    EXPECT_FALSE(read({{name, value}})) << value;
    EXPECT_THAT(log_, HasSubstr(std::string("tracing is off variable=\"OTEL_") + name));
  }
}

TEST_F(OtlpSettings, ReadsPairsNumbersAndSamplers) {
  const Settings settings = *read({{"EXPORTER_OTLP_HEADERS", "authorization=Basic%20YQ==, x = 1,"},
                                   {"RESOURCE_ATTRIBUTES", "service.name=shop,team=a%2Cb"},
                                   {"EXPORTER_OTLP_TIMEOUT", "250"},
                                   {"BSP_SCHEDULE_DELAY", "10"},
                                   {"BSP_MAX_QUEUE_SIZE", "100"},
                                   {"TRACES_SAMPLER", "traceidratio"},
                                   {"TRACES_SAMPLER_ARG", "0.25"}});
  EXPECT_EQ(log_, "");
  EXPECT_EQ(settings.headers, (Headers{{"authorization", "Basic YQ=="}, {"x", "1"}}));
  EXPECT_EQ(settings.resource.at("service.name"), "shop");
  EXPECT_EQ(settings.resource.at("team"), "a,b");
  EXPECT_EQ(settings.timeout, 250ms);
  EXPECT_EQ(settings.schedule_delay, 10ms);
  EXPECT_EQ(settings.batch_size, 100);
  EXPECT_FALSE(settings.sampler.follows_parent);
  EXPECT_EQ(settings.sampler.ratio, 0.25);

  EXPECT_EQ(read({})->resource.at("service.name"), "app");
  EXPECT_EQ(read({{"SERVICE_NAME", "a"}, {"RESOURCE_ATTRIBUTES", "service.name=b"}})
                ->resource.at("service.name"),
            "a");
}

TEST_F(OtlpSettings, AnInvalidValueIsIgnoredAndNeverLogged) {
  for (const auto& [name, value] : {std::pair{"EXPORTER_OTLP_HEADERS", "a=1,hunter2"},
                                    {"EXPORTER_OTLP_HEADERS", "a=hunter2%0D%0Ab: 1"},
                                    {"EXPORTER_OTLP_HEADERS", "a: hunter2=="},
                                    {"EXPORTER_OTLP_TIMEOUT", "5s"},
                                    {"BSP_MAX_QUEUE_SIZE", "0"},
                                    {"BSP_MAX_QUEUE_SIZE", "99999999999999999999999"},
                                    {"TRACES_SAMPLER", "jaeger_remote"},
                                    {"TRACES_SAMPLER_ARG", "nan"}}) {
    const Settings settings = *read({{name, value}, {"TRACES_SAMPLER", "traceidratio"}});
    EXPECT_THAT(log_, HasSubstr(std::string("ignores a setting variable=\"OTEL_") + name));
    EXPECT_THAT(log_, testing::Not(HasSubstr("hunter2")));
    EXPECT_THAT(settings.headers, testing::IsEmpty());
    EXPECT_EQ(settings.timeout, 10s);
    EXPECT_EQ(settings.queue_size, 2048);
    EXPECT_EQ(settings.sampler.ratio, 1);
  }
}

}  // namespace
}  // namespace postrider::otlp
