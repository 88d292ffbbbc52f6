#include "common/wire/datagram.h"

#include "common/schema/update.h"
#include "common/wire/bytes.h"

namespace freshet::wire {
namespace {

constexpr std::uint16_t kMagic = 0x4652;  // "FR"
constexpr std::uint8_t kVersion = 1;
enum class Kind : std::uint8_t { data, heartbeat, nak };  // as in `Datagram::body`
constexpr std::uint16_t kContinues = 0x8000;
/// Sequences are `bigint`s in the log. The limit also keeps sums from wrapping.
constexpr Sequence kSequenceLimit{std::uint64_t{1} << 63};

void append_position(std::string& out, BytePosition position) {
  append(out, position.sequence);
  append(out, position.offset);
}

void append_range(std::string& out, const Range& range) {
  append_position(out, range.begin);
  append_position(out, range.end);
}

void append_body(std::string& out, const Data& data) {
  append_position(out, data.range.begin);
  out.append(data.pieces);
}

void append_body(std::string& out, const Heartbeat& heartbeat) {
  append(out, heartbeat.serial);
  append_range(out, heartbeat.repairable);
  append(out, heartbeat.watermark.serial);
  append(out, heartbeat.watermark.next);
  append(out, heartbeat.watermark.size);
  append(out, heartbeat.watermark.offset);
  out.append(heartbeat.watermark.bytes);
}

void append_body(std::string& out, const Nak& nak) {
  for (const Range& range : nak.ranges) {
    append_range(out, range);
  }
}

BytePosition read_position(ByteReader& in) {
  return {in.read<Sequence>(), in.read<std::uint32_t>()};
}

Range read_range(ByteReader& in) {
  return {read_position(in), read_position(in)};
}

bool is_valid(BytePosition position) {
  return position.sequence < kSequenceLimit && position.offset <= kMaxUpdateBytes;
}

bool is_valid(const Range& range) {
  return is_valid(range.begin) && is_valid(range.end) && range.begin <= range.end;
}

bool read_body(ByteReader& in, Data& data) {
  data.range.begin = data.range.end = read_position(in);
  data.pieces = in.rest();
  for (std::string_view rest = data.pieces; !rest.empty();) {
    const std::optional<UpdatePiece> piece = take_piece(rest);
    if (!piece || (!piece->ends_update && !rest.empty())) {
      return false;
    }
    data.range.end = piece->end(data.range.end);
  }
  return is_valid(data.range) && data.range.begin != data.range.end;
}

bool read_body(ByteReader& in, Heartbeat& heartbeat) {
  heartbeat = {
      in.read<std::uint64_t>(),
      read_range(in),
      {in.read<std::uint64_t>(), in.read<Sequence>(), in.read<std::uint32_t>(), in.read<std::uint32_t>(), in.rest()}};
  const WatermarkPart& part = heartbeat.watermark;
  return is_valid(heartbeat.repairable) && part.size <= kMaxWatermarkBytes &&
         part.offset + part.bytes.size() <= part.size;
}

bool read_body(ByteReader& in, Nak& nak) {
  while (!in.rest().empty()) {
    nak.ranges.push_back(read_range(in));
    if (!is_valid(nak.ranges.back()) || nak.ranges.size() > kMaxNakRanges) {
      return false;
    }
  }
  return true;
}

}  // namespace

void append_piece(std::string& pieces, UpdatePiece piece) {
  append(pieces, static_cast<std::uint16_t>(piece.bytes.size() | (piece.ends_update ? 0 : kContinues)));
  pieces.append(piece.bytes);
}

std::optional<UpdatePiece> take_piece(std::string_view& pieces) {
  ByteReader in(pieces);
  const auto header = in.read<std::uint16_t>();
  const UpdatePiece piece{in.bytes(header & ~kContinues), (header & kContinues) == 0};
  pieces = in.rest();
  return in.failed() ? std::nullopt : std::optional(piece);
}

std::string encode(const Datagram& datagram) {
  const Data* data = std::get_if<Data>(&datagram.body);
  std::string out;
  out.reserve(data != nullptr ? kDataOverhead + data->pieces.size() : 2 * kHeartbeatOverhead);
  append(out, kMagic);
  append(out, kVersion);
  append(out, static_cast<Kind>(datagram.body.index()));
  append(out, static_cast<std::uint16_t>(datagram.channel.column));
  append(out, datagram.channel.generation);
  append(out, datagram.epoch);
  std::visit([&](const auto& body) { append_body(out, body); }, datagram.body);
  return out;
}

std::optional<Datagram> parse(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.read<std::uint16_t>() != kMagic || in.read<std::uint8_t>() != kVersion) {
    return std::nullopt;
  }
  const auto kind = in.read<Kind>();
  const Column column{in.read<std::uint16_t>()};
  Datagram datagram{{in.read<GenerationId>(), column}, in.read<Epoch>()};
  const bool intact = (kind == Kind::data && read_body(in, datagram.body.emplace<Data>())) ||
                      (kind == Kind::heartbeat && read_body(in, datagram.body.emplace<Heartbeat>())) ||
                      (kind == Kind::nak && read_body(in, datagram.body.emplace<Nak>()));
  return intact && !in.failed() ? std::optional(std::move(datagram)) : std::nullopt;
}

}  // namespace freshet::wire
