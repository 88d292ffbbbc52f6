#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/schema/ids.h"

/// What feeder and nodes say to each other over UDP. docs/formats.md has the bytes.
namespace freshet::wire {

/// One column of one generation.
struct Channel {
  GenerationId generation{};
  Column column{};

  auto operator<=>(const Channel&) const = default;
};

/// A byte of a channel's updates. Datagrams are cut anywhere, so packing and fragmenting are one and the same.
struct BytePosition {
  Sequence sequence{};
  std::uint32_t offset = 0;

  auto operator<=>(const BytePosition&) const = default;
};

struct Range {
  BytePosition begin;
  BytePosition end;

  bool operator==(const Range&) const = default;
};

/// An update, or as much of one as lies in a datagram.
struct UpdatePiece {
  std::string_view bytes;
  bool ends_update = true;

  /// Where the next piece begins, if this one begins `at`.
  BytePosition end(BytePosition at) const {
    return ends_update ? BytePosition{at.sequence + 1}
                       : BytePosition{at.sequence, at.offset + static_cast<std::uint32_t>(bytes.size())};
  }
};

void append_piece(std::string& pieces, UpdatePiece piece);
/// Removes the first. Empty at the end, or if what is left is no piece.
std::optional<UpdatePiece> take_piece(std::string_view& pieces);

struct Data {
  Range range;
  std::string_view pieces;

  bool operator==(const Data&) const = default;
};

/// An encoded watermark nearly always fits one heartbeat. One that does not is spread over several.
struct WatermarkPart {
  std::uint64_t serial = 0;  ///< of the append that issued it; 0 if there is none yet
  Sequence next{};
  std::uint32_t size = 0;
  std::uint32_t offset = 0;
  std::string_view bytes;

  bool operator==(const WatermarkPart&) const = default;
};

struct Heartbeat {
  std::uint64_t serial = 0;  ///< of the feeder's latest append
  Range repairable;          ///< ends with what was sent last; anything before it is gone, and only the log has it
  WatermarkPart watermark;

  bool operator==(const Heartbeat&) const = default;
};

/// Under unicast it also subscribes its sender, and may then name no range.
struct Nak {
  std::vector<Range> ranges;

  bool operator==(const Nak&) const = default;
};

/// Its views point into the bytes that it was parsed from.
struct Datagram {
  Channel channel;
  Epoch epoch{};
  std::variant<Data, Heartbeat, Nak> body;

  bool operator==(const Datagram&) const = default;
};

inline constexpr std::size_t kTagBytes = 16;
inline constexpr std::size_t kPieceOverhead = 2;
/// What a sealed datagram takes beside its pieces, or beside its watermark's bytes.
inline constexpr std::size_t kDataOverhead = 34 + kTagBytes;
inline constexpr std::size_t kHeartbeatOverhead = 78 + kTagBytes;
/// So many fit the smallest datagram that can be configured.
inline constexpr std::size_t kMaxNakRanges = 16;
inline constexpr std::size_t kMaxWatermarkBytes = 4 << 20;

/// Unsealed, with room for the seal.
std::string encode(const Datagram& datagram);
/// Empty if the bytes are malformed or of an unknown version.
std::optional<Datagram> parse(std::string_view bytes);

}  // namespace freshet::wire
