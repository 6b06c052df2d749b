#include "sources/log/log_source.hpp"

#include <utility>

#include "message/destination_traits.hpp"
#include "operations/source_admin.hpp"
#include "sources/log/fan_out/fanning_reader.hpp"

namespace postrider {
namespace detail {

std::unique_ptr<SourceReader> LogSource::open(const Acquired& acquired) {
  auto reader = open_log_reader(log_, acquired, limits_, shared_);
  if (!traits_of(acquired.lease.claim.destination.scheme).fans_out) return reader;
  return fan_out(std::move(reader),
                 stored_endpoint_reads(*endpoints_, acquired.lease.destination_id), *ledger_,
                 acquired);
}

}  // namespace detail

MessageSource::MessageSource(const Database& database)
    : database_(database),
      ledger_(detail::open_ledger(database)),
      adapter_(std::make_shared<detail::LogSource>(detail::store_of(database).log(), ledger_,
                                                   detail::LogLimits(),
                                                   &detail::store_of(database).engine())),
      admin_(std::make_shared<detail::SourceAdmin>(database)) {}

}  // namespace postrider
