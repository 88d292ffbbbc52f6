#include "common/pg/binary.h"

#include <boost/endian/conversion.hpp>
#include <limits>

#include "common/runtime/error.h"

namespace freshet::pg {
namespace {

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
  if (bytes.size() < count) throw FormatError("PostgreSQL sent an array that is cut short");
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::int32_t take_int32(std::string_view& bytes) {
  return boost::endian::load_big_s32(reinterpret_cast<const unsigned char*>(take_bytes(bytes, 4).data()));
}

}  // namespace

std::optional<WallTime> from_postgres_time(std::int64_t microseconds) {
  using Limits = std::numeric_limits<std::int64_t>;
  constexpr std::int64_t kYear2000 = 946'684'800'000'000;
  if (microseconds == Limits::min()) return WallTime::min();
  if (microseconds == Limits::max()) return WallTime::max();
  if (microseconds >= Limits::max() - kYear2000) return std::nullopt;
  return WallTime(std::chrono::microseconds(microseconds + kYear2000));
}

std::vector<std::optional<std::string_view>> array_elements(std::string_view bytes) {
  // The header: a count of dimensions, a flag, the element type, and each dimension's length and lower bound.
  const std::size_t dimensions = take_int32(bytes);
  take_bytes(bytes, 8 + 8 * dimensions);
  std::vector<std::optional<std::string_view>> elements;
  while (!bytes.empty()) {
    const std::int32_t size = take_int32(bytes);
    elements.push_back(size < 0 ? std::nullopt : std::optional(take_bytes(bytes, size)));
  }
  return elements;
}

std::vector<std::string> array_strings(std::string_view bytes) {
  std::vector<std::string> strings;
  for (const auto& element : array_elements(bytes)) strings.emplace_back(element.value_or(""));
  return strings;
}

}  // namespace freshet::pg
