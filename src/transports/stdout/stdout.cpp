#include <unistd.h>

#include <algorithm>
#include <utility>

#include <postrider/stdout.hpp>

#include "message/behind.hpp"
#include "message/json_lines.hpp"
#include "transports/blocking_calls.hpp"
#include "transports/stdout/line_writer.hpp"

namespace postrider::standard_output {
namespace {

/// Enough to keep the thread busy while the lane reads.
constexpr std::size_t most_waiting = 2000;

/// One write for each call, so that the lane hears of progress however slowly the output is read.
std::vector<Outcome> write_some(const std::shared_ptr<LineWriter>& writer,
                                std::span<const Parcel> parcels, const std::stop_token& stop) {
  std::string lines = detail::to_json_line(*parcels.front().message) + '\n';
  std::size_t count = 1;
  for (; count < parcels.size(); ++count) {
    const Message& message = *parcels[count].message;
    const std::size_t room =
        writer->bytes_at_once() - std::min(lines.size(), writer->bytes_at_once());
    if (message.payload.size() >= room) break;
    const std::string line = detail::to_json_line(message);
    if (line.size() >= room) break;
    (lines += line) += '\n';
  }
  std::vector outcomes(count, writer->write(std::move(lines), stop));
  for (std::size_t at = 1; at < count && outcomes.front().kind != Outcome::Kind::delivered; ++at) {
    if (parcels[at].follows) outcomes[at] = detail::outcome_behind();
  }
  return outcomes;
}

}  // namespace

Endpoint endpoint() { return endpoint(STDOUT_FILENO); }

Endpoint endpoint(int file_descriptor) {
  return {"stdout", detail::on_own_thread(
                        {.deliver = std::bind_front(write_some, LineWriter::of(file_descriptor)),
                         .batch_size = most_waiting,
                         .capacity = most_waiting,
                         .run_capacity = most_waiting})};
}

}  // namespace postrider::standard_output
