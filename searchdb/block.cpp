#include "searchdb/block.h"

#include <fmt/core.h>
#include <zstd.h>

#include "common/runtime/error.h"
#include "common/wire/bytes.h"

namespace freshet::searchdb {
namespace {

constexpr std::uint8_t kBlockVersion = 1;
enum class Compression : std::uint8_t { none, zstd };

/// Below this, compression would add more to a bid's latency than it takes from the disk.
constexpr std::size_t kCompressFrom = 4096;
constexpr int kZstdLevel = 1;
constexpr std::size_t kMaxBlockBytes = 1 << 30;

std::string decompress(std::string_view frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > kMaxBlockBytes) {  // as are zstd's codes for "unknown" and "error"
    throw FormatError("a block in the search DB has a damaged zstd header");
  }
  std::string body(size, '\0');
  const std::size_t result = ZSTD_decompress(body.data(), body.size(), frame.data(), frame.size());
  if (ZSTD_isError(result)) {
    throw FormatError(fmt::format("a block in the search DB is damaged: {}", ZSTD_getErrorName(result)));
  }
  return body;
}

UpdateList split_updates(std::string_view body) {
  UpdateList updates;
  wire::ByteReader reader(body);
  while (!reader.rest().empty()) {
    updates.push_back(reader.bytes(reader.read<std::uint32_t>()));
  }
  if (reader.failed()) {
    throw FormatError("a block in the search DB is truncated");
  }
  return updates;
}

}  // namespace

std::string encode_block(const UpdateList& updates, std::size_t begin, std::size_t end) {
  std::string body;
  for (std::size_t i = begin; i < end; ++i) {
    wire::append(body, static_cast<std::uint32_t>(updates[i].size()));
    body.append(updates[i]);
  }
  std::string block;
  wire::append(block, kBlockVersion);
  if (body.size() < kCompressFrom) {
    wire::append(block, Compression::none);
    return block + body;
  }
  wire::append(block, Compression::zstd);
  const std::size_t header = block.size();
  block.resize(header + ZSTD_compressBound(body.size()));
  const std::size_t size = ZSTD_compress(&block[header], block.size() - header, body.data(), body.size(), kZstdLevel);
  invariant(!ZSTD_isError(size), "zstd compresses into a buffer of its own bound");
  block.resize(header + size);
  block.shrink_to_fit();
  return block;
}

UpdateList decode_block(std::string_view block) {
  wire::ByteReader reader(block);
  const auto version = reader.read<std::uint8_t>();
  const auto compression = reader.read<Compression>();
  if (reader.failed()) {
    throw FormatError("a block in the search DB is truncated");
  }
  if (version != kBlockVersion || compression > Compression::zstd) {
    throw FormatError(fmt::format("a block in the search DB has format {}.{}, unknown to this build; upgrade Freshet",
                                  version, raw(compression)));
  }
  return compression == Compression::zstd ? split_updates(decompress(reader.rest())) : split_updates(reader.rest());
}

}  // namespace freshet::searchdb
