#pragma once

#include "core/relay_store.hpp"
#include "stores/sqlite/statement.hpp"

// A lane's two reads, inside the caller's transaction.
namespace postrider::sqlite {

detail::LogBatch read_log(Executor& db, const detail::Claim& claim,
                          const detail::LogRequest& request);
detail::ParkedBatch read_parked(Executor& db, const detail::Claim& claim,
                                const detail::ParkedRequest& request);

}  // namespace postrider::sqlite
