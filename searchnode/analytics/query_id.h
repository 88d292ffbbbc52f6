#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace freshet::analytics {

/// Names one answer, and holds all that counting a click on it needs, so that any node can. Its text is 32 hexadecimal
/// digits: 1 for the version, 4 for the day, 16 for the hash and 11 for the serial.
struct QueryId {
  static constexpr std::uint64_t kSerials = std::uint64_t{1} << 44U;

  std::chrono::sys_days day{};
  std::uint64_t query_hash = 0;  ///< 0 for a blank query
  std::uint64_t serial = 0;      ///< below `kSerials`

  std::string to_string() const;
  static std::optional<QueryId> parse(std::string_view text);
  bool operator==(const QueryId&) const = default;
};

/// Of a `counted_form`. It is stored.
std::uint64_t query_hash(std::string_view counted);

}  // namespace freshet::analytics
