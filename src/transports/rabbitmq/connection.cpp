#include "transports/rabbitmq/connection.hpp"

#include <algorithm>

namespace postrider::rabbitmq {
namespace {

constexpr auto connect_timeout = std::chrono::seconds(10);
constexpr auto reply_timeout = std::chrono::seconds(15);
constexpr auto goodbye_timeout = std::chrono::milliseconds(500);
constexpr std::uint16_t usual_channels = 2047;
constexpr std::size_t read_bytes = std::size_t{64} * 1024;

}  // namespace

Connection::Connection(const Broker& broker, const Waiter& waiter)
    : waiter_(waiter),
      heartbeat_(broker.heartbeat),
      stream_(broker.address, broker.tls, waiter, Clock::now() + connect_timeout),
      input_(read_bytes, '\0') {
  log_in(broker);
  open_channel();
}

void Connection::log_in(const Broker& broker) {
  await(AMQP_CONNECTION_START_METHOD);

  Table capabilities;
  capabilities.add_flag("authentication_failure_close");
  capabilities.add_flag("connection.blocked");
  capabilities.add_flag("consumer_cancel_notify");
  Table client;
  client.add_text("product", "Postrider");
  client.add_text("connection_name", "postrider");
  client.add_table("capabilities", capabilities);
  const std::string credentials = '\0' + broker.user + '\0' + broker.password;
  const amqp_connection_start_ok_t login{client.get(), bytes("PLAIN"), bytes(credentials),
                                         bytes("en_US")};
  const auto offered = call(AMQP_CONNECTION_START_OK_METHOD, &login, AMQP_CONNECTION_TUNE_METHOD)
                           .as<amqp_connection_tune_t>();
  // Either is 0 where the broker sets no limit.
  most_channels_ = offered.channel_max == 0 ? usual_channels : offered.channel_max;

  const std::uint32_t frame_bytes =
      offered.frame_max == 0
          ? most_frame_bytes
          : std::clamp<std::uint32_t>(offered.frame_max, AMQP_FRAME_MIN_SIZE, most_frame_bytes);
  reader_.expect_large_frames();
  output_.limit_frames(frame_bytes);
  const amqp_connection_tune_ok_t tuning{most_channels_, frame_bytes,
                                         static_cast<std::uint16_t>(broker.heartbeat.count())};
  output_.method(AMQP_CONNECTION_TUNE_OK_METHOD, &tuning);
  beating_ = true;

  const amqp_connection_open_t open{bytes(broker.virtual_host), {}, 0};
  call(AMQP_CONNECTION_OPEN_METHOD, &open, AMQP_CONNECTION_OPEN_OK_METHOD);
}

void Connection::open_channel() {
  const amqp_channel_open_t open{};
  call(AMQP_CHANNEL_OPEN_METHOD, &open, AMQP_CHANNEL_OPEN_OK_METHOD);
}

std::optional<Incoming> Connection::next() {
  while (true) {
    if (std::optional<Incoming> incoming = reader_.read(unread_)) {
      observe(*incoming);
      return incoming;
    }
    unread_ = {input_.data(), stream_.read(input_)};
    if (unread_.empty()) return std::nullopt;
    read_at_ = Clock::now();
  }
}

void Connection::observe(const Incoming& incoming) {
  if (incoming.id == AMQP_CONNECTION_BLOCKED_METHOD) {
    blocked_ = view(incoming.as<amqp_connection_blocked_t>().reason);
  } else if (incoming.id == AMQP_CONNECTION_UNBLOCKED_METHOD) {
    blocked_.reset();
  } else if (incoming.id == AMQP_CHANNEL_CLOSE_METHOD) {
    const amqp_channel_close_ok_t closed{};
    output_.method(AMQP_CHANNEL_CLOSE_OK_METHOD, &closed, incoming.channel);
    const auto& close = incoming.as<amqp_channel_close_t>();
    throw ChannelClosed(incoming.channel, close.reply_code, std::string(view(close.reply_text)));
  } else if (incoming.id == AMQP_CONNECTION_CLOSE_METHOD) {
    throw Broken(std::string(view(incoming.as<amqp_connection_close_t>().reply_text)));
  }
}

bool Connection::flush() {
  while (!output_.unsent().empty()) {
    const std::size_t written = stream_.write(output_.unsent());
    if (written == 0) return false;
    output_.mark_sent(written);
    written_at_ = Clock::now();
  }
  return true;
}

void Connection::wait(Clock::time_point deadline) {
  if (beating_) {
    const Clock::time_point dead_at = read_at_ + 2 * heartbeat_;
    if (Clock::now() >= dead_at) throw Broken("the broker's heartbeats stopped");
    deadline = std::min(deadline, dead_at);
    if (output_.unsent().empty()) {
      const Clock::time_point beat_at = written_at_ + heartbeat_ / 2;
      if (Clock::now() >= beat_at) output_.heartbeat();
      deadline = std::min(deadline, beat_at);
    }
  }
  stream_.wait(!output_.unsent().empty(), deadline);
}

// The broker's heartbeats are behind what is unread, so their absence says nothing.
void Connection::wait_without_reading() {
  read_at_ = Clock::now();
  if (beating_ && output_.unsent().empty() && read_at_ >= written_at_ + heartbeat_ / 2)
    output_.heartbeat();
  flush();
  waiter_.sleep(read_at_ + std::chrono::milliseconds(250));
}

Incoming Connection::call(amqp_method_number_t request, const void* fields,
                          amqp_method_number_t reply) {
  output_.method(request, fields);
  return await(reply);
}

Incoming Connection::await(amqp_method_number_t reply) {
  const Clock::time_point deadline = Clock::now() + reply_timeout;
  while (true) {
    while (std::optional<Incoming> incoming = next()) {
      if (incoming->id == reply) return std::move(*incoming);
    }
    flush();
    waiter_.require_time(deadline);
    wait(deadline);
  }
}

void Connection::close() noexcept {
  if (blocked_) return;
  const Clock::time_point deadline = Clock::now() + goodbye_timeout;
  try {
    const amqp_connection_close_t goodbye{AMQP_REPLY_SUCCESS, {}, 0, 0};
    output_.method(AMQP_CONNECTION_CLOSE_METHOD, &goodbye);
    while (Clock::now() < deadline) {
      flush();
      wait(deadline);
      while (const std::optional<Incoming> incoming = next()) {
        if (incoming->id == AMQP_CONNECTION_CLOSE_OK_METHOD) return;
      }
    }
  } catch (const std::exception&) {
    return;  // closing the socket ends the connection just as well
  }
}

std::string describe(const Broker& broker) { return "RabbitMQ at " + broker.address.text(); }

}  // namespace postrider::rabbitmq
