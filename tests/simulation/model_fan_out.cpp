#include <utility>

#include "simulation/model_endpoints.hpp"
#include "sources/log/fan_out/fanning_reader.hpp"

namespace postrider::simulation {
namespace {

/// The product's reader, with each copy as the witness knows it.
class RenamingReader final : public detail::SourceReader {
 public:
  RenamingReader(std::unique_ptr<SourceReader> fanning, const ModelEndpoints& endpoints,
                 Witness& witness)
      : fanning_(std::move(fanning)), endpoints_(endpoints), witness_(witness) {}

  void serve(const Destination& destination, const std::function<void()>& wake) override {
    destination_ = destination;
    destination_.endpoint.route = ModelEndpoints::customer_header;
    fanning_->serve(destination_, wake);
  }

  std::optional<detail::SourceRows> read(const detail::Lease& lease, detail::Budget budget,
                                         Instant now) override {
    std::optional<detail::SourceRows> read = fanning_->read(lease, budget, now);
    if (!read || read->rows.empty()) return read;
    if (detail::origin_of(read->rows.front().seq) == last_origin_)
      witness_.reached("copies of an origin in two reads");
    last_origin_ = detail::origin_of(read->rows.back().seq);
    for (detail::SourceRow& row : read->rows) {
      if (row.message)
        row.message = std::make_shared<const Message>(ModelEndpoints::with_own_id(*row.message));
    }
    return read;
  }

  // A database makes each of these from its origin.
  void prepare(detail::Checkpoint& checkpoint) override {
    fanning_->prepare(checkpoint);
    for (detail::Copy& copy : checkpoint.copies) {
      copy.message = std::make_shared<const Message>(
          endpoints_.copy_of(detail::origin_of(copy.seq), copy.row_id));
    }
  }

  void settle(const detail::Checkpoint& checkpoint) override { fanning_->settle(checkpoint); }
  void amend(detail::ParkedRequest& request) override { fanning_->amend(request); }
  void revise(detail::ParkedRows& read) override { fanning_->revise(read); }
  void recall(const detail::ParkedRequest& request, const detail::ParkedRows& read) override {
    fanning_->recall(request, read);
  }

 private:
  Destination destination_;
  std::unique_ptr<SourceReader> fanning_;
  const ModelEndpoints& endpoints_;
  Witness& witness_;
  Seq last_origin_ = 0;
};

/// The log, read for a destination whose endpoints come and go.
class ModelFanOut final : public ModelSource {
 public:
  explicit ModelFanOut(Ground ground)
      : ModelSource(ground), log_(model_log(ground)), endpoints_(ground) {}

  std::unique_ptr<detail::SourceAdapter> connect(Link& link,
                                                 std::shared_ptr<detail::Ledger> linked) override {
    const std::shared_ptr<detail::SourceAdapter> log = log_->connect(link, linked);
    return adapter([this, &link, log, linked](const detail::Acquired& acquired) {
      return std::make_unique<RenamingReader>(
          fan_out(log->open(acquired), endpoints_.reads_behind(link), *linked, acquired),
          endpoints_, witness);
    });
  }

  void begin_relay() override { log_->begin_relay(); }
  void note_commit() override { endpoints_.note_commits(); }
  void check_nothing_is_lost() const override { endpoints_.check_nothing_is_lost(); }
  [[nodiscard]] std::string unfinished() const override { return log_->unfinished(); }

  void meddle() override {
    if (time.one_in(2)) return log_->meddle();
    time.one_in(2) ? endpoints_.add_one() : endpoints_.delete_one();
  }

 private:
  std::unique_ptr<ModelSource> log_;
  ModelEndpoints endpoints_;
};

}  // namespace

std::unique_ptr<ModelSource> model_fan_out(Ground ground) {
  return std::make_unique<ModelFanOut>(ground);
}

}  // namespace postrider::simulation
