#pragma once

#include <cstdint>

#include "simulation/ledger.hpp"

namespace postrider::simulation {

/// Runs writers, relays, a broker and an operator through faults that `seed` picks, then lets the
/// faults stop, and returns what happened.
Ledger simulate(std::uint32_t seed);

}  // namespace postrider::simulation
