// Text and times of the commonest kinds take a shorter way, which must lead to the same answers.
#include <gtest/gtest.h>

#include <string>

#include <postrider/message.hpp>

#include "base/text.hpp"

namespace postrider::detail {
namespace {

TEST(PlainText, AnOddByteIsFoundAtEveryPlace) {
  for (std::size_t place = 0; place <= 24; ++place) {
    const auto with = [place](std::string_view odd) {
      return std::string(24, '\x01').insert(place, odd);
    };
    for (const char odd : {'\0', '\x80', '\xC3', '\xFF'}) {
      EXPECT_FALSE(is_text(with({&odd, 1}))) << place;
      EXPECT_EQ(to_text(with({&odd, 1})), with("\uFFFD")) << place;
    }
    EXPECT_TRUE(is_text(with("\x7F日本"))) << place;
  }
}

TEST(PlainText, ATimeInUtcMeansTheSameHoweverItsZoneIsSpelled) {
  for (const std::string time :
       {"2026-01-31 09:30:00", "0001-01-01T00:00:00.5", "9999-12-31 23:59:59.9999999",
        "2024-02-29 00:00:00.", "2026-02-29 00:00:00", "2026-00-01 00:00:00", "2026-13-01 00:00:00",
        "2026-01-00 00:00:00", "2026-01-31 24:00:00", "2026-01-31 23:60:00", "2026-01-31 23:59:60",
        "2026-01-31 23:59:99", "2026-01-31 9:30:00", "2026-01-31_09:30:00"}) {
    EXPECT_EQ(parse_time(time + "Z"), parse_time(time + "+00:00")) << time;
    EXPECT_EQ(parse_time(time + "+00"), parse_time(time + "+00:00")) << time;
  }
}

}  // namespace
}  // namespace postrider::detail
