#include "transports/kafka/run_batches.hpp"

#include <algorithm>
#include <utility>

#include "base/log.hpp"
#include "net/broken.hpp"

namespace postrider::kafka {
namespace {

using net::Clock;

/// Shorter runs go one parcel at a time.
constexpr std::size_t run_worth_a_client = 16;
constexpr std::size_t run_worth_a_batch = 4;
constexpr auto client_outlasts_its_need = std::chrono::minutes(1);
/// Whatever has kept the client from working must not hold up each run anew.
constexpr auto rest_after_trouble = std::chrono::seconds(20);
constexpr std::size_t bytes_around_a_batch = 512;

std::size_t number_in(const Settings& settings, const char* name) {
  return std::stoul(settings.value_of(name));
}

std::size_t bytes_in_a_batch(const Settings& settings) {
  const std::size_t most =
      std::min(number_in(settings, "batch.size"), number_in(settings, "message.max.bytes"));
  // Far below the limits of a BatchClient, which must never be reached.
  constexpr std::size_t ceiling = std::size_t{16} * 1024 * 1024;
  return std::clamp(most, bytes_around_a_batch, ceiling) - bytes_around_a_batch;
}

}  // namespace

RunBatches::RunBatches(const Settings& settings, const net::Waiter& waiter)
    : settings_(settings),
      waiter_(waiter),
      most_records_(number_in(settings, "batch.num.messages")),
      most_bytes_(bytes_in_a_batch(settings)),
      timeout_(number_in(settings, "message.timeout.ms")) {}

bool RunBatches::wants(Ticket next, const net::Pending& pending) {
  std::size_t length = 1;
  while (length < run_worth_a_client && pending.is_followed(next + length - 1)) ++length;
  if (length < run_worth_a_batch) return false;
  const Clock::time_point now = Clock::now();
  if (now < rests_until_) return false;
  if (length == run_worth_a_client) needed_until_ = now + client_outlasts_its_need;
  return now < needed_until_;
}

std::vector<RunBatches::HandedBack> RunBatches::exchange(net::Pending& pending) {
  if (!client_ && lines_.empty()) return {};
  const Clock::time_point now = Clock::now();
  try {
    if (!client_) client_.emplace(settings_, waiter_);
    for (const BatchClient::Result& result : client_->take_results()) take_result(result, pending);
    for (auto& [partition, line] : lines_) {
      if (now >= line.times_out_at) throw net::Broken("a batch has timed out");
      if (line.batch.empty()) send_batch(partition, line, pending);
    }
    std::erase_if(lines_, [](const auto& entry) { return entry.second.batch.empty(); });
    if (lines_.empty() && now >= needed_until_) client_.reset();
  } catch (const net::Broken& trouble) {
    detail::log({LogLevel::debug,
                 "for a while, a key's messages go to Kafka one at a time",
                 {{"reason", trouble.what()}}});
    give_up_client(now);
  }
  return std::exchange(handed_back_, {});
}

Clock::time_point RunBatches::due_at() const {
  Clock::time_point due = client_ && lines_.empty() ? needed_until_ : Clock::time_point::max();
  for (const auto& [partition, line] : lines_) due = std::min(due, line.times_out_at);
  return due;
}

void RunBatches::take_result(const BatchClient::Result& result, net::Pending& pending) {
  Line& line = lines_.at(result.partition);
  for (const auto& [first, last] : std::exchange(line.batch, {})) {
    if (!result.is_stored) {
      handed_back_.push_back({result.partition.topic, first});
      continue;
    }
    if (pending.is_followed(last)) line.waiting.push_back(last + 1);
    for (Ticket ticket = first; ticket <= last; ++ticket)
      pending.answer(ticket, {Outcome::Kind::delivered});
  }
  if (!result.is_stored) room_ = line.bytes / 2;
  line.times_out_at = Clock::time_point::max();
}

void RunBatches::send_batch(const Partition& partition, Line& line, const net::Pending& pending) {
  if (line.waiting.empty()) return;
  room_ = std::min(room_ + room_ / 8 + bytes_around_a_batch, most_bytes_);
  if (client_->begin(partition)) {
    fill_batch(line, pending);
    client_->send();
  }
  if (line.batch.empty()) {
    for (const Ticket ticket : std::exchange(line.waiting, {}))
      handed_back_.push_back({partition.topic, ticket});
  } else if (timeout_ > Duration::zero()) {
    line.times_out_at = Clock::now() + timeout_;
  }
}

void RunBatches::fill_batch(Line& line, const net::Pending& pending) {
  line.bytes = 0;
  std::size_t records = 0;
  const auto add = [&](Ticket ticket) {
    Record record(*pending.find(ticket), settings_);
    const std::size_t bytes = line.bytes + record.bytes;
    if (bytes > room_ || ++records > most_records_ || !client_->add(std::move(record)))
      return false;
    line.bytes = bytes;
    return true;
  };
  while (!line.waiting.empty() && add(line.waiting.front())) {
    Part& part = line.batch.emplace_back(line.waiting.front(), line.waiting.front());
    line.waiting.pop_front();
    for (; pending.is_followed(part.last); ++part.last) {
      if (!add(part.last + 1)) return;
    }
  }
}

// A batch that is on its way may still be stored. That repeats its records, in their order.
void RunBatches::give_up_client(Clock::time_point now) {
  client_.reset();
  rests_until_ = now + rest_after_trouble;
  for (const auto& [partition, line] : std::exchange(lines_, {})) {
    const bool has_timed_out = now >= line.times_out_at;
    if (has_timed_out) room_ = line.bytes / 2;
    for (const Part& part : line.batch)
      handed_back_.push_back({partition.topic, part.first, has_timed_out});
    for (const Ticket ticket : line.waiting)
      handed_back_.push_back({partition.topic, ticket, has_timed_out});
  }
}

}  // namespace postrider::kafka
