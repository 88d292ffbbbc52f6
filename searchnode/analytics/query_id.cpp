#include "searchnode/analytics/query_id.h"

#include <xxhash.h>

#include <algorithm>
#include <charconv>

namespace freshet::analytics {
namespace {

constexpr std::size_t kQueryIdDigits = 32;
constexpr char kQueryIdVersion = '1';

/// Where a number stands in the text.
struct Digits {
  std::size_t at;
  std::size_t count;

  void write(std::uint64_t number, std::string& text) const {
    for (std::size_t i = count; i-- > 0; number >>= 4U) text[at + i] = "0123456789abcdef"[number & 15U];
  }
  std::uint64_t read(std::string_view text) const {
    std::uint64_t number = 0;
    std::from_chars(text.data() + at, text.data() + at + count, number, 16);
    return number;
  }
};

constexpr Digits kDayDigits{1, 4};
constexpr Digits kHashDigits{5, 16};
constexpr Digits kSerialDigits{21, 11};

}  // namespace

std::string QueryId::to_string() const {
  std::string text(kQueryIdDigits, kQueryIdVersion);
  kDayDigits.write(day.time_since_epoch().count(), text);
  kHashDigits.write(query_hash, text);
  kSerialDigits.write(serial, text);
  return text;
}

std::optional<QueryId> QueryId::parse(std::string_view text) {
  if (text.size() != kQueryIdDigits || text[0] != kQueryIdVersion ||
      text.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return std::nullopt;
  }
  return QueryId{std::chrono::sys_days(std::chrono::days(kDayDigits.read(text))), kHashDigits.read(text),
                 kSerialDigits.read(text)};
}

std::uint64_t query_hash(std::string_view counted) {
  return counted.empty() ? 0 : std::max<std::uint64_t>(1, XXH3_64bits(counted.data(), counted.size()));
}

}  // namespace freshet::analytics
