#include "net/sender.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>
#include <thread>
#include <utility>

#include "net/broken.hpp"
#include "net/file_share.hpp"
#include "net/probe.hpp"

namespace postrider::net {
namespace {

class ReconnectingTransport final : public Transport {
 public:
  ReconnectingTransport(Sending sending, TransportContext context)
      : sending_(std::move(sending)),
        context_{std::move(context)},
        files_(sending_.opens_files ? std::make_unique<FileShare>(2 * sending_.capacity) : nullptr),
        pending_(sending_.broker, sending_.routes),
        thread_(start_io_thread(context_.waiter, [this] { work(); })) {}

  void send(std::vector<Parcel> parcels) override {
    const std::scoped_lock lock(mutex_);
    if (queued_.empty()) context_.waiter.wake();
    for (Parcel& parcel : parcels) queued_.push_back(std::move(parcel));
  }

  [[nodiscard]] std::size_t capacity() const override { return sending_.capacity; }

  [[nodiscard]] std::size_t spare_capacity() const override {
    return files_ ? std::min(sending_.spare_capacity, files_->spare()) : sending_.spare_capacity;
  }

  [[nodiscard]] std::size_t run_capacity() const override { return sending_.run_capacity; }

 private:
  void work() {
    while (!context_.waiter.stopped()) {
      try {
        step();
      } catch (const Unavailable& failure) {
        disconnect(Outcome::Kind::unavailable, failure);
      } catch (const std::exception& failure) {
        disconnect(Outcome::Kind::unanswered, failure);
      }
    }
    sender_.reset();
  }

  void step() {
    take_parcels();
    if (sender_) {
      sender_->exchange(pending_);
      report();
      sender_->wait();
    } else if (pending_.empty()) {
      context_.waiter.sleep();
    } else {
      sender_ = sending_.connect(context_);
    }
  }

  void disconnect(Outcome::Kind for_in_flight, const std::exception& cause) {
    sender_.reset();
    take_parcels();  // or each `send` of one burst would cost a connection of its own
    pending_.answer_all({for_in_flight, cause.what()}, {Outcome::Kind::unavailable, cause.what()});
    report();
  }

  void take_parcels() {
    std::unique_lock lock(mutex_);
    std::vector<Parcel> parcels = std::exchange(queued_, {});
    lock.unlock();
    for (Parcel& parcel : parcels) pending_.add(std::move(parcel));
  }

  void report() {
    if (files_) {
      files_->use_spare(std::max(pending_.in_flight(), sending_.capacity) - sending_.capacity);
    }
    std::vector<Receipt> receipts = pending_.take_receipts();
    if (!receipts.empty() && !context_.waiter.stopped()) context_.report(std::move(receipts));
  }

  const Sending sending_;
  SenderContext context_;
  std::mutex mutex_;
  std::vector<Parcel> queued_;  ///< by the lane's thread
  const std::unique_ptr<FileShare> files_;
  Pending pending_;
  std::unique_ptr<Sender> sender_;
  std::jthread thread_;
};

}  // namespace

std::string deduplication_id(const Parcel& parcel, const TransportContext& context) {
  const std::string id = fmt::format("{}.{:08x}", parcel.message->id, context.replay_mark);
  return parcel.replays > 0 ? fmt::format("{}.{}", id, parcel.replays) : id;
}

std::unique_ptr<Transport> make_transport(const Sending& sending, TransportContext context) {
  return std::make_unique<ReconnectingTransport>(sending, std::move(context));
}

Endpoint make_endpoint(const Sending& sending) {
  Endpoint endpoint{sending.scheme, std::bind_front(make_transport, sending),
                    std::bind_front(run_probe, sending.broker, sending.probe), sending.address,
                    sending.route};
  sending.routes.attach_to(endpoint);
  return endpoint;
}

}  // namespace postrider::net
