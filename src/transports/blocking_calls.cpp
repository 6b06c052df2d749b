#include "transports/blocking_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include <postrider/errors.hpp>

#include "message/behind.hpp"

namespace postrider::detail {
namespace {

using CallCount = std::shared_ptr<std::atomic<int>>;

constexpr auto tending_interval = std::chrono::seconds(1);
constexpr auto time_to_give_up = std::chrono::seconds(2);

/// Each keeps a thread. This is enough for many messages to hang through all their attempts.
constexpr int most_calls_left_behind = 256;

/// All that a transport's thread uses, since a call that hangs makes it outlive the transport.
class Caller {
 public:
  Caller(BlockingCalls calls, TransportContext context)
      : calls_(std::move(calls)), report_(std::move(context.report)) {}
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() {
    if (counted_in_) --*counted_in_;
  }

  void add(std::vector<Parcel> parcels) {
    const std::scoped_lock lock(queue_mutex_);
    for (Parcel& parcel : parcels) queue_.push_back(std::move(parcel));
    queued_.notify_one();
  }

  void work(const std::stop_token& stop) {
    auto tend_at = std::chrono::steady_clock::now() + tending_interval;
    while (!stop.stop_requested()) {
      if (calls_.tend && std::chrono::steady_clock::now() >= tend_at) {
        calls_.tend(stop);
        tend_at = std::chrono::steady_clock::now() + tending_interval;
      }
      const std::vector<Parcel> parcels = take(stop);
      for (std::span rest = parcels; !rest.empty() && !stop.stop_requested();)
        rest = rest.subspan(deliver(rest, stop));
    }
  }

  /// From now on it reports nothing, and counts in `left_behind` for as long as it lives.
  void leave_behind(CallCount left_behind) {
    const std::scoped_lock lock(report_mutex_, queue_mutex_);
    report_ = nullptr;
    queue_.clear();
    counted_in_ = std::move(left_behind);
    ++*counted_in_;
  }

 private:
  std::vector<Parcel> take(const std::stop_token& stop) {
    std::unique_lock lock(queue_mutex_);
    const auto has_any = [this] { return !queue_.empty(); };
    if (calls_.tend) {
      queued_.wait_for(lock, stop, tending_interval, has_any);
    } else {
      queued_.wait(lock, stop, has_any);
    }
    std::vector<Parcel> parcels;
    for (; has_any() && parcels.size() < calls_.batch_size && !stop.stop_requested();
         queue_.pop_front()) {
      parcels.push_back(std::move(queue_.front()));
    }
    return parcels;
  }

  /// Returns how many it has answered.
  std::size_t deliver(std::span<const Parcel> parcels, const std::stop_token& stop) {
    const auto behind = last_is_delivered_
                            ? 0
                            : std::ranges::find(parcels, false, &Parcel::follows) - parcels.begin();
    std::vector<Outcome> outcomes =
        behind > 0 ? std::vector(static_cast<std::size_t>(behind), outcome_behind())
                   : calls_.deliver(parcels, stop);
    last_is_delivered_ = outcomes.back().kind == Outcome::Kind::delivered;
    std::vector<Receipt> receipts;
    receipts.reserve(outcomes.size());
    for (Outcome& outcome : outcomes)
      receipts.push_back({parcels[receipts.size()].ticket, std::move(outcome)});
    const std::scoped_lock lock(report_mutex_);
    if (report_) report_(std::move(receipts));
    return outcomes.size();
  }

  BlockingCalls calls_;
  std::mutex report_mutex_;
  std::function<void(std::vector<Receipt>)> report_;
  std::mutex queue_mutex_;
  std::condition_variable_any queued_;
  std::deque<Parcel> queue_;
  CallCount counted_in_;
  bool last_is_delivered_ = true;
};

class BlockingTransport final : public Transport {
 public:
  BlockingTransport(BlockingCalls calls, TransportContext context, CallCount left_behind)
      : capacity_(calls.capacity),
        run_capacity_(calls.run_capacity),
        caller_(std::make_shared<Caller>(std::move(calls), std::move(context))),
        left_behind_(std::move(left_behind)) {
    std::promise<void> ending;
    ended_ = ending.get_future();
    worker_ = std::jthread(
        [caller = caller_, ending = std::move(ending)](const std::stop_token& stop) mutable {
          caller->work(stop);
          ending.set_value();
        });
  }

  ~BlockingTransport() override {
    worker_.request_stop();
    if (ended_.wait_for(time_to_give_up) == std::future_status::ready) return;
    caller_->leave_behind(left_behind_);
    worker_.detach();
  }

  void send(std::vector<Parcel> parcels) override { caller_->add(std::move(parcels)); }

  [[nodiscard]] std::size_t capacity() const override { return capacity_; }
  [[nodiscard]] std::size_t run_capacity() const override { return run_capacity_; }

 private:
  std::size_t capacity_;
  std::size_t run_capacity_;
  std::shared_ptr<Caller> caller_;
  CallCount left_behind_;
  std::future<void> ended_;
  std::jthread worker_;
};

}  // namespace

decltype(Endpoint::open) on_own_thread(BlockingCalls calls) {
  return [calls = std::move(calls),
          left_behind = std::make_shared<std::atomic<int>>(0)](TransportContext context) {
    if (*left_behind >= most_calls_left_behind) {
      throw Error(fmt::format(
          "{} calls of the endpoint's function have not returned; make it heed its stop token",
          most_calls_left_behind));
    }
    return std::make_unique<BlockingTransport>(calls, std::move(context), left_behind);
  };
}

}  // namespace postrider::detail
