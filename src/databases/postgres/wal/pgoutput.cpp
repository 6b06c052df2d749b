#include "databases/postgres/wal/pgoutput.hpp"

#include "base/integer.hpp"
#include "databases/postgres/rows.hpp"

namespace postrider::postgres {

using Event = detail::Wal::Event;

namespace {

/// The type `oid`, whose values name large objects.
constexpr Oid large_object_type = 26;

Blob from_hex_output(std::string_view text) {
  Blob blob;
  blob.bytes.reserve(text.size() / 2);
  for (std::size_t at = 2; at + 1 < text.size(); at += 2) {  // behind the \x
    blob.bytes +=
        static_cast<char>(detail::parse_integer<unsigned char>(text.substr(at, 2), 16).value());
  }
  return blob;
}

}  // namespace

class Decoder::Reader {
 public:
  explicit Reader(std::string_view packet) : rest_(packet) {}

  std::string_view bytes(std::size_t count) {
    if (count > rest_.size())
      throw IntegrityError("the replication stream has a packet that is cut short");
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  char letter() { return bytes(1).front(); }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    for (const char byte : bytes(size)) value = value << 8U | static_cast<unsigned char>(byte);
    return value;
  }

  std::string name() {
    std::string text(bytes(rest_.find('\0')));
    letter();
    return text;
  }

 private:
  std::string_view rest_;
};

std::optional<Event> Decoder::read(std::string_view packet) {
  Reader reader(packet);
  if (reader.letter() == 'k') {
    // Between transactions, a keepalive says that all which committed before its position was sent.
    const std::uint64_t sent_through = reader.number(8);
    reader.bytes(8);
    is_asked_ = reader.letter() != 0 || is_asked_;
    if (in_transaction_) return std::nullopt;
    return Event{Event::Kind::commit, {}, sent_through};
  }
  reader.bytes(24);  // where it starts and the WAL ends, and the time
  switch (reader.letter()) {
    case 'B':
      in_transaction_ = true;
      return std::nullopt;
    case 'C':
      in_transaction_ = false;
      reader.bytes(9);  // flags, and where the commit starts
      return Event{Event::Kind::commit, {}, reader.number(8)};
    case 'Y':
      read_type(reader);
      return std::nullopt;
    case 'R':
      read_relation(reader);
      return std::nullopt;
    case 'I':
      return read_insert(reader);
    default:
      return std::nullopt;
  }
}

// A domain is described by the name of its base type.
void Decoder::read_type(Reader& packet) {
  const std::uint64_t id = packet.number(4);
  const bool is_built_in = packet.name().empty();
  const std::string name = packet.name();
  if (is_built_in && name == "bytea") base_types_[id] = oid::bytea;
  if (is_built_in && name == "oid") base_types_[id] = large_object_type;
}

void Decoder::read_relation(Reader& packet) {
  const std::uint64_t id = packet.number(4);
  Relation& relation = relations_[id] = {is_wanted_(static_cast<std::int64_t>(id))};
  packet.name();
  packet.name();
  packet.letter();  // its replica identity
  relation.columns.resize(request_.columns.size());
  for (std::size_t place = 0, count = packet.number(2); place < count; ++place) {
    packet.letter();
    const std::string name = packet.name();
    Column column{place, packet.number(4)};
    packet.bytes(4);  // the type's modifier
    if (base_types_.contains(column.type)) column.type = base_types_.at(column.type);
    for (std::size_t at = 0; at < request_.columns.size(); ++at) {
      if (request_.columns[at] == name) relation.columns[at] = column;
    }
  }
}

std::optional<Event> Decoder::read_insert(Reader& packet) {
  const auto& [is_wanted, columns] = relations_.at(packet.number(4));
  if (!is_wanted) return std::nullopt;
  packet.letter();
  cells_.assign(packet.number(2), std::nullopt);
  for (auto& cell : cells_) {
    if (packet.letter() == 't') cell = packet.bytes(packet.number(4));
  }
  lacking_column_ = {};
  Event event;
  event.values.reserve(columns.size());
  for (const std::optional<Column>& column : columns) {
    if (column && column->place < cells_.size()) {
      add_value(event, request_, column->type, cells_[column->place]);
    } else {
      lacking_column_ = request_.columns[event.values.size()];
      event.values.emplace_back();
    }
  }
  return event;
}

std::string status_packet(std::uint64_t lsn, bool wants_reply) {
  std::string packet = "r";
  // Written, flushed and applied; then a time, which only the server's statistics read.
  for (const std::uint64_t number : {lsn, lsn, lsn, std::uint64_t{0}}) {
    for (int shift = 56; shift >= 0; shift -= 8) packet += static_cast<char>(number >> shift);
  }
  return packet + static_cast<char>(wants_reply);
}

void add_value(Event& row, const detail::WalRequest& request, std::uint64_t type,
               std::optional<std::string_view> text) {
  const bool is_payload = row.values.size() == request.bytes_column;
  if (is_payload && type == large_object_type) {
    row.flaw =
        "when it was inserted, its payload was the number of a large object, which the WAL does "
        "not carry. Edit the payload before a replay, which sends it without a key";
  }
  if (!text) {
    row.values.emplace_back();
  } else if (is_payload && type == oid::bytea) {
    row.values.emplace_back(from_hex_output(*text));
  } else {
    row.values.emplace_back(*text);
  }
}

}  // namespace postrider::postgres
