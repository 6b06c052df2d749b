#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "net/pending.hpp"
#include "transports/kafka/batch_client.hpp"

namespace postrider::kafka {

/// Sends the rest of a run in whole batches, once a parcel of it has been delivered. Each partition
/// has one batch in flight. A batch that fails blames nobody: the first parcel that each run had in
/// it is handed back, to go alone. The client for this is there only while there are long runs.
class RunBatches {
 public:
  using Ticket = net::Pending::Ticket;

  struct HandedBack {
    std::string topic{};
    Ticket ticket = 0;
    bool has_timed_out = false;
  };

  /// Both must outlive it.
  RunBatches(const Settings& settings, const net::Waiter& waiter);

  /// Whether the run that goes on with `next` is worth a batch.
  [[nodiscard]] bool wants(Ticket next, const net::Pending& pending);
  /// `partition` has stored the parcel before `next`.
  void add(const Partition& partition, Ticket next) { lines_[partition].waiting.push_back(next); }

  /// Answers what is stored, and sends what may go.
  std::vector<HandedBack> exchange(net::Pending& pending);
  /// When `exchange` has something to do, if the waiter does not wake.
  [[nodiscard]] net::Clock::time_point due_at() const;

 private:
  /// The tickets that one run has in a batch.
  struct Part {
    Ticket first = 0;
    Ticket last = 0;
  };
  struct Line {
    std::deque<Ticket> waiting{};  ///< the next of each run
    std::vector<Part> batch{};
    std::size_t bytes = 0;
    net::Clock::time_point times_out_at = net::Clock::time_point::max();
  };

  void take_result(const BatchClient::Result& result, net::Pending& pending);
  void send_batch(const Partition& partition, Line& line, const net::Pending& pending);
  void fill_batch(Line& line, const net::Pending& pending);
  void give_up_client(net::Clock::time_point now);

  const Settings& settings_;
  const net::Waiter& waiter_;
  const std::size_t most_records_;
  const std::size_t most_bytes_;
  const Duration timeout_;  ///< none if zero

  std::optional<BatchClient> client_;
  std::map<Partition, Line> lines_;  ///< those that have work
  std::vector<HandedBack> handed_back_;
  /// Halves with each batch that fails, since a topic may take less than the settings say.
  std::size_t room_ = most_bytes_;
  net::Clock::time_point needed_until_;
  net::Clock::time_point rests_until_;
};

}  // namespace postrider::kafka
