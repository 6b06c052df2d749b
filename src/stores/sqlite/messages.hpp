#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <postrider/message.hpp>

#include "core/parked.hpp"
#include "core/position.hpp"
#include "stores/sqlite/statement.hpp"

// Messages to rows and back.
namespace postrider::sqlite {

void insert_draft(Executor& db, const Draft& draft);
bool insert_claim(Executor& db, std::string_view consumer, std::string_view message_id);
void insert_dead_letter(Executor& db, std::string_view consumer, const Message& message,
                        int attempts, std::string_view error);

struct ReadMessage {
  std::shared_ptr<const Message> message{};
  detail::Age age{};
};

/// These make a message of whatever the row holds. The row must exist.
ReadMessage logged_message(Executor& db, detail::Seq seq);
ReadMessage parked_message(Executor& db, const std::string& destination, detail::Seq seq);

/// The stored spelling of a time, or NULL.
Value time_value(std::optional<Time> time);

}  // namespace postrider::sqlite
