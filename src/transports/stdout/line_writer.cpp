#include "transports/stdout/line_writer.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <climits>
#include <map>
#include <string_view>
#include <system_error>
#include <utility>

#include <postrider/errors.hpp>

#include "base/sigpipe.hpp"

namespace postrider::standard_output {
namespace {

constexpr int stop_check_milliseconds = 50;

// After a stop, a reader has this long to take the rest of a line that is partly written.
constexpr auto grace = std::chrono::seconds(1);

Outcome stopped() { return {Outcome::Kind::unanswered, "nothing reads the output"}; }

}  // namespace

std::shared_ptr<LineWriter> LineWriter::of(int descriptor) {
  struct stat file{};
  if (fstat(descriptor, &file) != 0 || (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY) {
    throw ConfigError(fmt::format("file descriptor {} is not open for writing", descriptor));
  }
  static std::mutex mutex;
  static std::map<std::pair<dev_t, ino_t>, std::weak_ptr<LineWriter>> writers;
  const std::scoped_lock lock(mutex);
  std::erase_if(writers, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<LineWriter>& known = writers[{file.st_dev, file.st_ino}];
  std::shared_ptr<LineWriter> writer = known.lock();
  if (!writer) known = writer = std::make_shared<LineWriter>(descriptor, S_ISREG(file.st_mode));
  return writer;
}

LineWriter::LineWriter(int descriptor, bool is_regular_file)
    : descriptor_(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)),
      is_regular_file_(is_regular_file) {
  if (descriptor_ < 0) {
    throw Error("cannot duplicate the output: " + std::generic_category().message(errno));
  }
}

LineWriter::~LineWriter() { close(descriptor_); }

std::size_t LineWriter::bytes_at_once() const { return is_regular_file_ ? 64 * 1024 : PIPE_BUF; }

Outcome LineWriter::write(std::string lines, const std::stop_token& stop) {
  detail::block_sigpipe();
  std::unique_lock lock(mutex_);
  if (!freed_.wait(lock, stop, [this] { return !busy_; })) return stopped();
  busy_ = true;
  lock.unlock();

  // What an earlier call left half written is finished first, or it would spoil these lines.
  Outcome outcome = written_ > 0 ? write_pending(stop) : Outcome{Outcome::Kind::delivered};
  if (outcome.kind == Outcome::Kind::delivered) {
    pending_ = std::move(lines);
    outcome = write_pending(stop);
    // The lines that were not begun are the lane's again, and may yet be erased.
    if (written_ > 0) pending_.resize(pending_.find('\n', written_ - 1) + 1);
  }

  lock.lock();
  busy_ = false;
  freed_.notify_all();
  return outcome;
}

// O_NONBLOCK would change the descriptor for other processes too. Instead, a pipe that polls as
// writable takes PIPE_BUF bytes without blocking.
Outcome LineWriter::write_pending(const std::stop_token& stop) {
  auto give_up_at = std::chrono::steady_clock::now() + grace;
  while (written_ < pending_.size()) {
    const auto now = std::chrono::steady_clock::now();
    if (!stop.stop_requested()) {
      give_up_at = now + grace;
    } else if (written_ == 0 || now >= give_up_at) {
      return stopped();
    }
    pollfd output{descriptor_, POLLOUT, 0};
    if (poll(&output, 1, stop_check_milliseconds) <= 0) continue;
    const std::string_view piece =
        std::string_view(pending_).substr(written_, is_regular_file_ ? pending_.size() : PIPE_BUF);
    const ssize_t count = ::write(descriptor_, piece.data(), piece.size());
    if (count >= 0) {
      written_ += static_cast<std::size_t>(count);
    } else if (errno != EINTR && errno != EAGAIN) {
      return {Outcome::Kind::unavailable,
              "cannot write the output: " + std::generic_category().message(errno)};
    }
  }
  written_ = 0;
  return {Outcome::Kind::delivered};
}

}  // namespace postrider::standard_output
