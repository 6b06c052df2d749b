#pragma once

#include <memory>
#include <string>
#include <vector>

#include "databases/mysql/server.hpp"
#include "databases/store.hpp"

// The parts of the adapter. `server` must outlive each.
namespace postrider::mysql {

std::unique_ptr<detail::Session> begin_session(ConnectionPool::Borrowed connection,
                                               Isolation isolation);
std::unique_ptr<detail::Schema> make_schema(Server& server);
/// Makes the procedures that workers call, where they are missing or not this release's.
void replace_procedures(Connection& db, const std::string& text);
/// The statements that make them anew, for another tool to run.
std::string print_procedures(const std::string& text);
/// Lets `accounts` call those that are there.
void grant_procedures(Connection& db, const std::string& accounts);

/// Each lacks its `TO`.
std::vector<std::string> grants_for(detail::Role role);
bool has_rights(Server& server, detail::Role role);
std::vector<detail::Finding> examine(Server& server);
std::unique_ptr<detail::Tables> make_tables(Server& server);

}  // namespace postrider::mysql
