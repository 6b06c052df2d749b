#pragma once

#include <condition_variable>
#include <cstddef>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>

#include <postrider/transport.hpp>

namespace postrider::standard_output {

/// Writes whole lines to one file, pipe or terminal, for any number of threads.
class LineWriter {
 public:
  /// The one writer of the file behind `descriptor`, so that the lines of different destinations
  /// do not interleave either. Throws ConfigError unless it is open for writing.
  static std::shared_ptr<LineWriter> of(int descriptor);

  LineWriter(int descriptor, bool is_regular_file);
  LineWriter(const LineWriter&) = delete;
  LineWriter& operator=(const LineWriter&) = delete;
  ~LineWriter();

  /// Lines may go together up to this size. A pipe then takes them whole, as it does a short line.
  [[nodiscard]] std::size_t bytes_at_once() const;

  /// Waits for room until `stop`. It blocks SIGPIPE on the calling thread, for good.
  Outcome write(std::string lines, const std::stop_token& stop);

 private:
  Outcome write_pending(const std::stop_token& stop);

  int descriptor_;
  bool is_regular_file_;
  std::mutex mutex_;
  std::condition_variable_any freed_;
  bool busy_ = false;  ///< whoever set it owns the members below
  std::string pending_;
  std::size_t written_ = 0;
};

}  // namespace postrider::standard_output
