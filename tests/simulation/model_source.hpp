#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "simulation/link.hpp"
#include "simulation/model_ledger.hpp"
#include "simulation/model_outbox.hpp"
#include "sources/mapping/named_rows.hpp"
#include "sources/source.hpp"

namespace postrider::simulation {

class ModelSource;
struct Ground;

/// A source, and what sets it apart.
struct Scenario {
  std::unique_ptr<ModelSource> (*source)(Ground) = nullptr;
  int most_lanes = 1;
  bool has_keys = true;
  bool has_types = false;  ///< so the destination wants only some messages
  bool has_delays = false;
  bool has_cancels = false;  ///< in every seed, so no key is ever sent in runs
  bool has_ledger_elsewhere = false;
  bool fans_out = false;
  bool has_planted_reordering = false;  ///< in the transport, for the simulation to find
};

/// What the model of a source is made of.
struct Ground {
  const Scenario& scenario;
  Timeline& time;
  Witness& witness;
  const Destination& destination;
  ModelOutbox& outbox;
  ModelLedger& ledger;
};

/// What lies beneath one of the product's readers.
class ModelSource : protected Ground {
 public:
  explicit ModelSource(Ground ground) : Ground(ground) {}
  virtual ~ModelSource() = default;

  /// The lanes that connect from now on are those of a new relay.
  virtual void begin_relay() {}
  /// The product's readers, for one lane. `linked` is the ledger, behind a link of its own.
  virtual std::unique_ptr<detail::SourceAdapter> connect(
      Link& link, std::shared_ptr<detail::Ledger> linked) = 0;

  /// It must not have let go of a message that is neither confirmed nor parked.
  virtual void check_nothing_is_lost() const = 0;
  /// What it should yet let go of; empty if nothing.
  [[nodiscard]] virtual std::string unfinished() const = 0;

  /// Does something that an operator or the application may do to this source.
  virtual void meddle() = 0;
  virtual void note_commit() {}
  /// Its database has crashed.
  virtual void crash() {}

  /// Whether any reader still has a row from `hand_out`.
  [[nodiscard]] bool has_rows_out() const;

 protected:
  using Open = std::function<std::unique_ptr<detail::SourceReader>(const detail::Acquired&)>;
  static std::unique_ptr<detail::SourceAdapter> adapter(Open open, bool is_shared = false);

  /// A row as a table gives it. It counts toward the memory of the lane that has `link`.
  tables::NamedRow hand_out(const Link& link, Seq seq);

  void check_positions() const;
  /// The first message whose row waits for a mark that it should get; empty if none.
  [[nodiscard]] std::string unmarked() const;

 private:
  std::map<const Link*, std::vector<std::weak_ptr<const Message>>> rows_out_;
};

std::unique_ptr<ModelSource> model_log(Ground ground);
std::unique_ptr<ModelSource> model_fan_out(Ground ground);
std::unique_ptr<ModelSource> model_wal_of_log(Ground ground);
std::unique_ptr<ModelSource> model_wal_of_table(Ground ground);
std::unique_ptr<ModelSource> model_table(Ground ground);

}  // namespace postrider::simulation
