#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <postrider/broker.hpp>
#include <postrider/errors.hpp>

#include "base/probe_warning.hpp"
#include "base/text.hpp"
#include "operations/source_admin.hpp"
#include "sources/broker/broker_reader.hpp"
#include "sources/broker/subscription.hpp"

namespace postrider {
namespace broker {
namespace {

using detail::Finding;

class BrokerSource final : public detail::SourceAdapter, public detail::SourceInspector {
 public:
  BrokerSource(std::shared_ptr<Receiver> receiver, const Database& state,
               std::shared_ptr<detail::Ledger> ledger, const detail::SourceIdentity& identity,
               BrokerOptions options)
      : receiver_(std::move(receiver)),
        reports_(detail::store_of(state).engine(), identity, nullptr),
        ledger_(std::move(ledger)),
        name_(identity.name),
        options_(std::move(options)) {}

  void validate(std::span<const Destination> destinations) const override {
    require_servable(*receiver_, name_, destinations);
  }

  [[nodiscard]] std::string queue_for(const Destination& destination) const override {
    return receiver_->queue_of(subscription_for(name_, destination));
  }

  void record(std::span<const detail::WantedDestination> wanted, detail::RecordMode mode) override {
    if (has_one_queue(*receiver_)) {
      for (const detail::WantedDestination& one : wanted) require_no_other(one.record.name);
    }
    ledger_->record(wanted, mode);
  }

  std::unique_ptr<detail::SourceReader> open(const detail::Acquired& acquired) override {
    return open_broker_reader(*receiver_, *ledger_, options_, acquired);
  }

  bool is_idle(const detail::DestinationRecord& /*destination*/) override {
    throw ConfigError("a broker never says that it has sent all, so its relay is never idle");
  }

  // Only the broker knows how many wait there.
  void add_waiting(const std::string& /*destination_id*/, DestinationStatus& /*status*/,
                   std::int64_t /*most_rows*/) override {}

  bool may_hold_uncounted(const detail::DestinationRecord& /*destination*/) override {
    return true;
  }

  std::vector<Finding> diagnose() override try {
    return {{"broker", Finding::Level::ok, receiver_->probe()}};
  } catch (const detail::ProbeWarning& warning) {
    return {warning.finding("broker")};
  } catch (const Error& error) {
    return {{"broker", Finding::Level::problem, error.what(),
             "mend that, or the source's URL; messages wait in the broker meanwhile"}};
  }

 private:
  void require_no_other(const std::string& destination) const {
    for (const detail::RecordedDestination& other : reports_.destinations()) {
      if (other.name == destination) continue;
      throw ConfigError(fmt::format(
          "the source {:?} reads one queue, which serves one destination, and {:?} is on record "
          "for it. Keep that name, or remove it with: postrider destination remove",
          name_, other.name));
    }
  }

  std::shared_ptr<Receiver> receiver_;
  detail::Reports reports_;
  std::shared_ptr<detail::Ledger> ledger_;  ///< it keeps the database of `reports_` open
  std::string name_;
  BrokerOptions options_;
};

}  // namespace
}  // namespace broker

MessageSource read_broker(std::shared_ptr<Receiver> receiver, const Database& state,
                          std::string name, BrokerOptions options) {
  if (!receiver) throw ConfigError("read_broker needs a receiver");
  detail::require_source_name(name);
  if (options.store_after < Duration::zero() || options.store_after > std::chrono::minutes(1)) {
    throw ConfigError("store_after must be from 0 to 1m, since brokers wait only so long");
  }
  std::string address = receiver->address();
  if (address.empty()) address = name;
  const detail::SourceIdentity identity{
      .name = std::move(name), .address = detail::to_text(address.insert(0, detail::broker_mark))};
  const auto ledger = detail::open_ledger(state);
  const auto source = std::make_shared<broker::BrokerSource>(std::move(receiver), state, ledger,
                                                             identity, std::move(options));
  return detail::SourceAccess::assemble(
      state, ledger, source, std::make_shared<detail::SourceAdmin>(state, identity, source));
}

}  // namespace postrider
