#pragma once

#include <memory>

#include "core/store.hpp"
#include "stores/sqlite/file.hpp"

namespace postrider::sqlite {

std::unique_ptr<detail::Session> begin_session(File& file);

}  // namespace postrider::sqlite
