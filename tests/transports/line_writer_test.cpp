#include "transports/stdout/line_writer.hpp"

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <string>

namespace postrider::standard_output {
namespace {

TEST(LineWriter, FinishesOnlyTheLineThatAFullDiskHasCut) {
  const int file = memfd_create("output", 0);
  const auto writer = LineWriter::of(file);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full{6, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const Outcome cut = writer->write("one\ntwo\nerased\n", {});
  setrlimit(RLIMIT_FSIZE, &usual);
  std::ignore = std::signal(SIGXFSZ, handler);

  EXPECT_EQ(cut.kind, Outcome::Kind::unavailable);
  EXPECT_EQ(writer->write("four\n", {}).kind, Outcome::Kind::delivered);
  std::string text(64, ' ');
  text.resize(static_cast<std::size_t>(pread(file, text.data(), text.size(), 0)));
  EXPECT_EQ(text, "one\ntwo\nfour\n");
  close(file);
}

}  // namespace
}  // namespace postrider::standard_output
