#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include <postrider/transport.hpp>

namespace postrider {
namespace {

using Deliver = std::function<Outcome(const Message&, std::stop_token)>;

class FunctionTransport final : public Transport {
 public:
  FunctionTransport(Deliver deliver, TransportContext context)
      : deliver_(std::move(deliver)),
        context_(std::move(context)),
        worker_([this](const std::stop_token& stop) { work(stop); }) {}

  void send(std::vector<Parcel> parcels) override {
    const std::scoped_lock lock(mutex_);
    for (Parcel& parcel : parcels) queue_.push_back(std::move(parcel));
    queued_.notify_one();
  }

  // Enough to keep the worker busy while the lane reads, and few enough to stop soon.
  [[nodiscard]] std::size_t capacity() const override { return 8; }

 private:
  void work(const std::stop_token& stop) {
    while (const std::optional<Parcel> parcel = take(stop)) {
      context_.report({{parcel->ticket, attempt(*parcel->message, stop)}});
    }
  }

  std::optional<Parcel> take(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    queued_.wait(lock, stop, [this] { return !queue_.empty(); });
    if (stop.stop_requested()) return std::nullopt;
    Parcel parcel = std::move(queue_.front());
    queue_.pop_front();
    return parcel;
  }

  [[nodiscard]] Outcome attempt(const Message& message, const std::stop_token& stop) const {
    try {
      return deliver_(message, stop);
    } catch (...) {
      return {Outcome::Kind::failed, "the endpoint's function threw an exception"};
    }
  }

  Deliver deliver_;
  TransportContext context_;
  std::mutex mutex_;
  std::condition_variable_any queued_;
  std::deque<Parcel> queue_;
  std::jthread worker_;
};

}  // namespace

Endpoint make_endpoint(std::string scheme, Deliver deliver) {
  return {std::move(scheme), [deliver = std::move(deliver)](TransportContext context) {
            return std::make_unique<FunctionTransport>(deliver, std::move(context));
          }};
}

}  // namespace postrider
