#pragma once

#include <string>

namespace postrider::test {

/// The address of a server that `./run test` started. Throws if it is unset, which fails the test.
std::string required_setting(const char* variable);

}  // namespace postrider::test
