#include "each_source.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <postrider/errors.hpp>

#include "output/logging.hpp"

namespace postrider::app {

Exit for_each_source(const std::vector<Source>& sources,
                     const std::function<void(const Source&)>& work) {
  Exit worst = Exit::done;
  for (const Source& source : sources) {
    try {
      work(source);
    } catch (const Error& error) {
      const std::string name =
          sources.size() > 1 ? fmt::format(R"(source "{}": )", source.name) : "";
      report_failure(name + error.what());
      worst = std::max(worst, exit_for(error));
    }
  }
  return worst;
}

}  // namespace postrider::app
