#pragma once

#include <string>

#include "core/schema_version.hpp"
#include "core/store.hpp"
#include "stores/sqlite/file.hpp"

namespace postrider::sqlite {

class Schema final : public detail::Schema {
 public:
  explicit Schema(File& file) : file_(file) {}

  [[nodiscard]] int latest_version() const override;
  int installed_version() override;
  void check() override;
  void migrate() override;
  [[nodiscard]] std::string script(int from) const override;
  void grant(detail::Role role, const std::string& grantee) override;
  std::vector<detail::Finding> diagnose() override;

 private:
  File& file_;
};

}  // namespace postrider::sqlite
