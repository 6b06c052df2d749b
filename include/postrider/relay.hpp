#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <postrider/database.hpp>
#include <postrider/destination.hpp>
#include <postrider/message_source.hpp>
#include <postrider/telemetry.hpp>

namespace postrider {

/// Where messages come from, and where they go.
struct Source {
  std::string name = "default";
  MessageSource database;  ///< a Database, or from `read_table`, `read_wal` or `read_broker`
  std::vector<Destination> destinations{};
  Retention retention{};
};

struct RelayOptions {
  /// How long a stopping relay waits for answers to what it has sent.
  Duration shutdown_grace = std::chrono::seconds(10);
  DeadLetterHook on_dead_letter{};
  std::shared_ptr<Meter> meter{};
  /// For the messages of all lanes, with the copies that reading and sending make. At least 16 MiB.
  std::size_t max_memory = std::size_t{192} * 1024 * 1024;
};

struct LaneHealth {
  enum class State : std::uint8_t {
    standby,  ///< another relay has the lane, or the destination is paused
    delivering,
    destination_down,
    database_down,
    halted,       ///< stopped for good, because going on could lose messages
    source_down,  ///< the broker that it reads
  };

  std::string source{};
  std::string destination{};
  int lane = 0;
  State state = State::standby;
  std::string reason{};
  std::int64_t delivered = 0;  ///< by this relay, since it started
  std::int64_t dropped = 0;    ///< likewise, under Unroutable::drop
};

/// Delivers committed messages, on threads of its own. Any number of relays may serve one
/// database: they share its lanes. A commit made through a Source's Database wakes the relay at
/// once, and polling finds all others. It also prunes what has outlived its retention. Thread-safe.
class Relay {
 public:
  /// Records new destinations and starts. Throws ConfigError or SchemaError if a database
  /// disagrees with the settings. A database that is down is tried until it answers.
  explicit Relay(std::vector<Source> sources, const RelayOptions& options = {});
  Relay(MessageSource database, Destination destination, const RelayOptions& options = {});
  /// One that was moved from can only be assigned to or destroyed. Assigning stops the old relay.
  Relay(Relay&& other) noexcept;
  Relay& operator=(Relay&& other) noexcept;
  ~Relay();

  /// Waits for answers to what is in flight, saves the positions, and gives up the lanes.
  void stop();

  /// Looks for messages now. Useful after a commit on a connection of your own.
  void wake();

  /// Blocks until `cancel` or `stop()`. Throws the cause if every lane has halted.
  void wait(const std::stop_token& cancel = {});

  /// Blocks until all that is committed is delivered or parked, and nothing parked is due. Returns
  /// false if `cancel` or `stop()` came first. Throws if a lane halts, or if a database
  /// keeps refusing a lane's work or has never been reached, or if a source is a broker.
  bool wait_until_idle(const std::stop_token& cancel = {});

  [[nodiscard]] std::vector<LaneHealth> health() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

struct RecordOptions {
  bool force = false;  ///< also record types that leave out waiting messages, or a moved table
};

/// Records changed addresses, types and lane counts, which a Relay would refuse to start on, and
/// the retention. Throws ConfigError, and changes nothing, if messages would be given up.
void record_destinations(const Source& source, const RecordOptions& options = {});

}  // namespace postrider
