#include "transports/kafka/record_writer.hpp"

#include <string_view>

#include "message/wire.hpp"

namespace postrider::kafka {
namespace {

/// For the lengths and offsets, each of which takes up to five bytes.
constexpr std::size_t bytes_around_a_record = 40;
constexpr std::size_t bytes_around_a_header = 10;

const std::optional<std::string>& key_of(const Record& record) {
  return record.converted_key ? record.converted_key : record.parcel.message->key;
}

}  // namespace

Record::Record(const Parcel& sent, const Settings& settings)
    : parcel(sent),
      headers(rd_kafka_headers_new(parcel.message->headers.size() + 7)),
      bytes(bytes_around_a_record + parcel.message->payload.size()) {
  const Message& message = *parcel.message;
  if (message.key && settings.key_converter)
    converted_key = settings.key_converter->record_key(*message.key);
  if (const auto& key = key_of(*this)) bytes += key->size();
  const auto add = [this](std::string_view name, std::string_view value) {
    if (name == detail::wire::key && value == key_of(*this)) return;
    bytes += bytes_around_a_header + name.size() + value.size();
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the sizes go with them
    rd_kafka_header_add(headers.get(), name.data(), std::ssize(name), value.data(),
                        std::ssize(value));
  };
  detail::wire::for_each_header(message, {parcel.is_wrapped}, add);
}

// The record's timestamp is the present: an older one could have it deleted before it is read.
rd_kafka_resp_err_t RecordWriter::produce(const Topic& topic, Record record) {
  if (unused_.empty()) unused_.push_back(&loans_->emplace_back());
  Loan* const loan = unused_.back();
  const std::string& payload = record.parcel.message->payload;
  const std::optional<std::string>& key = key_of(record);
  const rd_kafka_resp_err_t error =
      rd_kafka_producev(client_.get(), RD_KAFKA_VTYPE_RKT, topic.get(),                          //
                        RD_KAFKA_VTYPE_VALUE, payload.data(), payload.size(),                    //
                        RD_KAFKA_VTYPE_KEY, key ? key->data() : nullptr, key ? key->size() : 0,  //
                        RD_KAFKA_VTYPE_HEADERS, record.headers.get(), RD_KAFKA_VTYPE_OPAQUE, loan,
                        RD_KAFKA_VTYPE_END);
  if (error != RD_KAFKA_RESP_ERR_NO_ERROR) return error;
  [[maybe_unused]] const auto* const owned_by_the_library = record.headers.release();
  *loan = {record.parcel.ticket, record.parcel.message};
  unused_.pop_back();
  return error;
}

std::uint64_t RecordWriter::take(const rd_kafka_message_t& report) {
  Loan* const loan = unused_.emplace_back(static_cast<Loan*>(report._private));
  loan->message.reset();
  return loan->ticket;
}

}  // namespace postrider::kafka
