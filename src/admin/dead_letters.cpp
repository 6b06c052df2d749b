#include "admin/dead_letters.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/draft.hpp"

namespace postrider::detail {
namespace {

constexpr int letters_in_a_chunk = 5000;

Message edited(Message message, const Edit& edit) {
  message.type = edit.type.value_or(message.type);
  message.schema_version = edit.schema_version.value_or(message.schema_version);
  message.content_type = edit.content_type.value_or(message.content_type);
  if (edit.payload) {
    message.payload = *edit.payload;
    message.binary = edit.binary;
  }
  message.headers = edit.headers.value_or(message.headers);
  for (const std::string& name : edit.removed_headers) message.headers.erase(name);
  for (const auto& [name, value] : edit.set_headers) message.headers[name] = value;
  prepare({message.type,
           message.payload,
           message.binary,
           {.schema_version = message.schema_version,
            .content_type = message.content_type,
            .headers = message.headers}});
  return message;
}

/// The names alone, since the audit record must hold no payload.
std::string changed_parts(const Message& before, const Message& after) {
  std::vector<std::string_view> names;
  if (before.type != after.type) names.emplace_back("type");
  if (before.schema_version != after.schema_version) names.emplace_back("schema_version");
  if (before.content_type != after.content_type) names.emplace_back("content_type");
  if (before.headers != after.headers) names.emplace_back("headers");
  if (before.payload != after.payload) names.emplace_back("payload");
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace

std::int64_t act_on_dead(Store& store, DeadAction action, Filter filter, const Act& act,
                         const std::function<void(std::int64_t)>& on_chunk) {
  if (act.dry_run) return store.reports().count_dead(filter);
  // Otherwise a letter that dies again at once would be replayed for ever.
  const Time now = store.reports().clock() + Duration(1);
  filter.until = std::min(filter.until.value_or(now), now);
  const auto change = action == DeadAction::replay ? &Operations::replay : &Operations::discard;
  std::int64_t total = 0;
  while (const std::int64_t count = (store.operations().*change)(filter, letters_in_a_chunk, act)) {
    total += count;
    if (on_chunk) on_chunk(count);
  }
  return total;
}

bool edit_dead(Store& store, const DeadLetter& letter, const Edit& edit, const Act& act) {
  if (const std::optional<Message> before = store.reports().dead_message(letter)) {
    const Message after = edited(*before, edit);
    if (act.dry_run || after == *before) return after != *before;
    const Filter which{{letter.id}, letter.destination, letter.consumer};
    const std::string subject = which.text() + " changed=" + changed_parts(*before, after);
    if (store.operations().edit(letter, after, {act.actor, subject}) > 0) return true;
  }
  throw Error(fmt::format("{:?} is no longer a dead letter", letter.id));
}

}  // namespace postrider::detail
