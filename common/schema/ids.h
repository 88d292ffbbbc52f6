#pragma once

#include <cstdint>
#include <type_traits>

namespace freshet {

/// A partition of the documents, counted from 0.
enum class Column : std::uint32_t {};
/// A feeder's term of office. Every takeover raises it.
enum class Epoch : std::uint64_t {};
/// Names one set of fields, columns and sequences. Random, positive as a `bigint`, and never 0.
enum class GenerationId : std::uint64_t {};
/// A transaction of the primary, as `pg_current_xact_id()` gives it.
enum class Xid : std::uint64_t {};
/// The place of an update in its column's log. Gapless; a generation's first is 0.
enum class Sequence : std::uint64_t {};

template <typename Id>
  requires std::is_enum_v<Id>
constexpr auto raw(Id id) {
  return static_cast<std::underlying_type_t<Id>>(id);
}

constexpr Sequence operator+(Sequence sequence, std::uint64_t count) {
  return Sequence{raw(sequence) + count};
}
constexpr Sequence& operator+=(Sequence& sequence, std::uint64_t count) {
  return sequence = sequence + count;
}
/// How many updates lie in [from, to).
constexpr std::uint64_t operator-(Sequence to, Sequence from) {
  return raw(to) - raw(from);
}

inline constexpr std::uint32_t kMaxColumns = 256;

}  // namespace freshet
