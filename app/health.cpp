#include "health.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "output/record.hpp"

namespace postrider::app {
namespace {

using State = LaneHealth::State;

std::string name_of(State state) {
  constexpr std::array names{"standby", "delivering", "destination_down", "database_down",
                             "halted"};
  return names.at(static_cast<std::size_t>(state));
}

std::string summary_of(const std::vector<LaneHealth>& lanes) {
  const auto any = [&](State state) {
    return std::ranges::find(lanes, state, &LaneHealth::state) != lanes.end();
  };
  if (any(State::halted)) return "halted";
  return any(State::destination_down) || any(State::database_down) ? "degraded" : "ok";
}

std::vector<Record> describe(const std::vector<LaneHealth>& lanes) {
  std::vector<Record> records;
  records.reserve(lanes.size());
  for (const LaneHealth& lane : lanes) {
    records.push_back({{"source", lane.source},
                       {"destination", lane.destination},
                       {"lane", std::int64_t{lane.lane}},
                       {"state", name_of(lane.state)},
                       {"reason", lane.reason.empty() ? Field::Value() : lane.reason},
                       {"delivered", lane.delivered}});
  }
  return records;
}

}  // namespace

http::Response answer_probe(const http::Request& request, const Relay* relay) {
  if (request.path != "/livez" && request.path != "/readyz" && request.path != "/health") {
    return {.status = 404, .body = "not found; try /livez, /readyz or /health\n"};
  }
  if (request.method != "GET" && request.method != "HEAD") {
    return {.status = 405, .body = "use GET\n", .headers = {{"Allow", "GET, HEAD"}}};
  }
  if (request.path == "/livez") return {.body = "ok\n"};

  const std::vector<LaneHealth> lanes = relay ? relay->health() : std::vector<LaneHealth>();
  const std::string summary = relay ? summary_of(lanes) : "starting";
  // Restarting a relay mends no outage, so an outage must not look like the relay's fault.
  const unsigned status = summary == "ok" || summary == "degraded" ? 200 : 503;
  if (request.path == "/readyz") return {.status = status, .body = summary + "\n"};
  return {.status = status,
          .body = to_json({{"status", summary}, {"lanes", describe(lanes)}}) + "\n",
          .content_type = "application/json"};
}

}  // namespace postrider::app
