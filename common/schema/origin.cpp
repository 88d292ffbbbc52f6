#include "common/schema/origin.h"

#include "common/schema/key.h"

namespace freshet {
namespace {

/// Protobuf's tag of the bytes in field 15, and their length.
constexpr std::string_view kOriginTag = "\x7A\x10";
constexpr std::size_t kOriginPartBytes = 8;

}  // namespace

std::string with_origin(Origin origin, std::string_view update) {
  return std::string(kOriginTag)
      .append(integer_key(static_cast<std::int64_t>(origin.poll)))
      .append(integer_key(static_cast<std::int64_t>(origin.xid)))
      .append(update);
}

Origin origin_of(std::string_view update) {
  if (!update.starts_with(kOriginTag) || update.size() < kOriginTag.size() + 2 * kOriginPartBytes) return {};
  const auto part = [&](std::size_t i) {
    return static_cast<std::uint64_t>(
        key_integer(update.substr(kOriginTag.size() + i * kOriginPartBytes, kOriginPartBytes)));
  };
  return {part(0), part(1)};
}

}  // namespace freshet
