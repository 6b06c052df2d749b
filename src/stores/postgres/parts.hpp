#pragma once

#include <memory>

#include "core/store.hpp"
#include "stores/postgres/server.hpp"

// The parts of the store. `server` must outlive each.
namespace postrider::postgres {

std::unique_ptr<detail::Schema> make_schema(Server& server);
std::unique_ptr<detail::RelayStore> make_relay_store(Server& server);
std::unique_ptr<detail::AdminStore> make_admin_store(Server& server);

}  // namespace postrider::postgres
