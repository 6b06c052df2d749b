#include <fmt/format.h>
#include <prometheus/gauge.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <map>
#include <mutex>

#include <postrider/prometheus.hpp>

#include "telemetry/prometheus/backlog.hpp"
#include "telemetry/prometheus/meters.hpp"

namespace postrider {

using telemetry::Backlog;

class PrometheusMetrics::Impl final : public Meter {
 public:
  Impl() {
    auto& info =
        prometheus::BuildGauge().Name("postrider_build_info").Help("Always 1.").Register(registry_);
    info.Add({{"version", POSTRIDER_VERSION}}).Set(1);
  }

  std::unique_ptr<detail::LaneMeter> lane(const Source& source,
                                          const std::string& destination) override {
    return telemetry::lane_meter(registry_, {{"source", source.name}, {"destination", destination}},
                                 backlog_of(source));
  }

  std::unique_ptr<detail::ConsumerMeter> consumer(const std::string& name) override {
    return telemetry::consumer_meter(registry_, {{"consumer", name}});
  }

  std::string scrape() {
    // All are asked first, so that databases that are down cost one wait between them.
    const auto backlogs = live_backlogs();
    for (const auto& backlog : backlogs) backlog->refresh();
    // A registry for this scrape alone, so that no gauge outlives its reading.
    prometheus::Registry gauges;
    for (const auto& backlog : backlogs) backlog->report_to(gauges);

    const prometheus::TextSerializer serializer;
    return serializer.Serialize(gauges.Collect()) + serializer.Serialize(registry_.Collect());
  }

 private:
  std::shared_ptr<Backlog> backlog_of(const Source& source) {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Backlog> backlog = backlogs_[source.name].lock();
    if (!backlog) backlogs_[source.name] = backlog = std::make_shared<Backlog>(source);
    if (!backlog->is_of(source.database)) {
      throw ConfigError(fmt::format(
          "two sources with one meter are named {:?}; give each a name of its own", source.name));
    }
    return backlog;
  }

  std::vector<std::shared_ptr<Backlog>> live_backlogs() {
    const std::scoped_lock lock(mutex_);
    std::vector<std::shared_ptr<Backlog>> live;
    for (const auto& [name, backlog] : backlogs_) {
      if (auto held = backlog.lock()) live.push_back(std::move(held));
    }
    return live;
  }

  prometheus::Registry registry_;
  std::mutex mutex_;
  std::map<std::string, std::weak_ptr<Backlog>> backlogs_;  ///< each ends with its lanes
};

PrometheusMetrics::PrometheusMetrics() : impl_(std::make_shared<Impl>()) {}

std::shared_ptr<Meter> PrometheusMetrics::meter() const { return impl_; }

std::string PrometheusMetrics::scrape() const { return impl_->scrape(); }

}  // namespace postrider
