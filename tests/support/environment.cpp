#include "support/environment.hpp"

#include <cstdlib>
#include <stdexcept>

namespace postrider::test {

std::string required_setting(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe): nothing sets any
  if (value == nullptr) {
    throw std::runtime_error(std::string(variable) + " is not set; use ./run test");
  }
  return value;
}

}  // namespace postrider::test
