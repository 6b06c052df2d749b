#pragma once

#include <postrider/transport.hpp>

namespace postrider::detail {

/// For each parcel of a run that follows one which was not delivered.
inline Outcome outcome_behind() {
  return {.kind = Outcome::Kind::unavailable,
          .reason = "an earlier message of its key was not delivered",
          .is_behind = true};
}

}  // namespace postrider::detail
