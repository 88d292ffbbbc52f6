#include "searchnode/replica/record.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <istream>
#include <ostream>

#include "common/runtime/error.h"
#include "common/wire/bytes.h"

namespace freshet::replica {
namespace {

constexpr std::uint32_t kRecordVersion = 1;
constexpr std::uint32_t kMaxRecordBytes = 64 << 20;

std::string read_exactly(std::istream& in, std::size_t count) {
  std::string bytes(count, '\0');
  if (!in.read(bytes.data(), static_cast<std::streamsize>(count))) throw FormatError("it is cut short");
  return bytes;
}

}  // namespace

void write_record(std::ostream& out, std::string_view magic, std::string_view payload) {
  std::string head(magic);
  wire::append(head, kRecordVersion);
  wire::append(head, static_cast<std::uint32_t>(payload.size()));
  wire::append<std::uint64_t>(head, XXH3_64bits(payload.data(), payload.size()));
  out << head << payload;
}

std::string read_record(std::istream& in, std::string_view magic) {
  const std::string head = read_exactly(in, magic.size() + 16);
  wire::ByteReader reader(head);
  if (reader.bytes(magic.size()) != magic) throw FormatError("Freshet did not write it");
  if (const auto version = reader.read<std::uint32_t>(); version != kRecordVersion) {
    throw FormatError(fmt::format("it has format {}, and this build reads format {}", version, kRecordVersion));
  }
  const auto length = reader.read<std::uint32_t>();
  if (length > kMaxRecordBytes) throw FormatError("it is damaged");
  std::string payload = read_exactly(in, length);
  if (reader.read<std::uint64_t>() != XXH3_64bits(payload.data(), payload.size())) throw FormatError("it is damaged");
  return payload;
}

}  // namespace freshet::replica
