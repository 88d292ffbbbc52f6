#include "searchnode/parse/cursor.h"

#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/runtime/crypto.h"
#include "searchnode/query/compact_form.h"
#include "searchnode/query/query_error.h"
#include "searchnode/rewrite/text_request.h"

// A cursor is base64url of: a version byte; a byte that is 1 if the body is a zstd frame; the body, in the compact
// form; and the low four bytes, little-endian, of the XXH3-64 of all before them.

namespace freshet::parse {
namespace {

constexpr char kCursorVersion = 1;
constexpr std::size_t kCursorHeaderBytes = 2;
constexpr std::size_t kCursorChecksumBytes = 4;
/// Most answers carry a cursor that nobody uses, so only those that would strain a URL are worth compressing.
constexpr std::size_t kCompressCursorAbove = 1024;
constexpr std::size_t kMaxCursorBodyBytes = 4 << 20;
constexpr std::size_t kMaxCursorClauses = 4 * rewrite::kMaxQueryTokens;

std::string cursor_checksum(std::string_view bytes) {
  unsigned char checksum[kCursorChecksumBytes];
  boost::endian::store_little_u32(checksum, static_cast<std::uint32_t>(XXH3_64bits(bytes.data(), bytes.size())));
  return {std::begin(checksum), std::end(checksum)};
}

std::string compress_cursor(std::string_view body) {
  std::string frame(ZSTD_compressBound(body.size()), '\0');
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), body.data(), body.size(), 1);
  if (ZSTD_isError(size) != 0) {
    throw std::bad_alloc();
  }
  frame.resize(size);
  return frame;
}

void require_intact(bool holds) {
  if (!holds) {
    throw FormatError("a cursor is damaged");
  }
}

/// The memory that a cursor may unpack to. It grows with what the client had to send, so that a short request cannot
/// cost much; a plan has a few hundred bytes for each word and field, and compresses well only where words repeat.
std::size_t room_for_cursor(std::size_t cursor_bytes, std::size_t query_bytes, std::size_t fields) {
  constexpr std::size_t kLeast = 256 << 10;
  constexpr std::size_t kMost = 16 << 20;
  return std::min(kMost, kLeast + 256 * cursor_bytes + 512 * query_bytes * fields);
}

std::string cursor_body(std::string_view text, std::size_t room) {
  const std::string bytes = decode_base64(text).value_or("");
  require_intact(bytes.size() >= kCursorHeaderBytes + kCursorChecksumBytes);
  const std::string_view checked(bytes.data(), bytes.size() - kCursorChecksumBytes);
  require_intact(bytes.ends_with(cursor_checksum(checked)));
  if (checked[0] != kCursorVersion) {
    throw QueryError("cursor was made by a newer version of Freshet than this node runs", Problem::invalid_cursor);
  }
  const std::string_view stored = checked.substr(kCursorHeaderBytes);
  if (checked[1] == 0) {
    return std::string(stored);
  }
  const std::uint64_t size = ZSTD_getFrameContentSize(stored.data(), stored.size());
  require_intact(size <= std::min(room, kMaxCursorBodyBytes));
  std::string body(size, '\0');
  require_intact(ZSTD_decompress(body.data(), body.size(), stored.data(), stored.size()) == size);
  return body;
}

bool fits_sort_key(const Scalar& value, const SortKey& key, const Collection& collection) {
  const bool null = std::holds_alternative<std::monostate>(value);
  if (key.by != SortKey::By::field) {
    const double* number = std::get_if<double>(&value);
    return number != nullptr ? !std::isnan(*number) : null && key.by != SortKey::By::score;
  }
  if (key.field.field == FieldRef::kKey) {
    const Key* held = std::get_if<Key>(&value);
    return held != nullptr && !key_parts(collection.key, *held).empty();
  }
  switch (collection.fields[key.field.field].type) {
    case FieldType::attributes:
      return !std::holds_alternative<std::int64_t>(value);
    case FieldType::keyword:
    case FieldType::path:
      return null || std::holds_alternative<std::string>(value);
    case FieldType::floating:
      return null || std::holds_alternative<double>(value);
    default:
      return null || std::holds_alternative<std::int64_t>(value);
  }
}

void check_position(const SortPosition& position, const std::vector<SortKey>& sort, const Collection& collection) {
  require_intact(position.values.size() == sort.size() && !key_parts(collection.key, position.key).empty());
  for (std::size_t i = 0; i < sort.size(); ++i) {
    require_intact(fits_sort_key(position.values[i], sort[i], collection));
  }
}

void check_blend(const Blend& blend) {
  constexpr double kHuge = 1e100;
  require_intact(blend.share > 0 && blend.share <= 1 && blend.neighbours > 0 && blend.neighbours <= kMaxNeighbours &&
                 std::abs(blend.floor) < kHuge && blend.scale >= 0 && blend.scale < kHuge);
}

void check_plan(const TextPlan& plan, const std::vector<FieldIndex>& searched) {
  constexpr float kHuge = 1e30F;
  constexpr std::uint32_t kFar = 4 * rewrite::kMaxQueryTokens;
  const auto is_searched = [&](FieldIndex field) { return std::ranges::count(searched, field) > 0; };
  require_intact(plan.clauses.size() <= kMaxCursorClauses && plan.fields.size() <= searched.size());
  for (const TextPlan::FieldScoring& field : plan.fields) {
    require_intact(is_searched(field.field) && field.average_length > 0 && field.average_length < kHuge &&
                   field.k1 >= 0 && field.k1 < kHuge && field.b >= 0 && field.b <= 1);
  }
  for (const TextPlan::Clause& clause : plan.clauses) {
    require_intact(clause.role >= TextPlan::Role::required && clause.role <= TextPlan::Role::bonus);
    for (const TextPlan::Alternative& alternative : clause.alternatives) {
      require_intact(is_searched(alternative.field) && alternative.weight >= 0 && alternative.weight < kHuge &&
                     !alternative.slots.empty() && alternative.slots.size() <= kFar);
      for (const TextPlan::Slot& slot : alternative.slots) {
        require_intact(slot.offset <= kFar && slot.slack <= kFar);
      }
    }
  }
}

}  // namespace

std::string encode_cursor(const CursorOrigin& origin, const SortPosition& after, const TextPlan& plan) {
  std::string bytes{kCursorVersion, 0};
  bytes.reserve(256);
  CompactWriter writer(bytes);
  writer.put(origin.search);
  writer.put(origin.boost_time);
  writer.put(after);
  writer.put(plan);
  if (origin.blend) {
    writer.put(*origin.blend);
  }
  if (bytes.size() > kCompressCursorAbove) {
    bytes = std::string{kCursorVersion, 1} + compress_cursor(std::string_view(bytes).substr(kCursorHeaderBytes));
  }
  return base64url(bytes.append(cursor_checksum(bytes)));
}

Cursor decode_cursor(std::string_view text, CursorOrigin& origin, const Collection& collection,
                     const std::vector<SortKey>& sort, const std::vector<FieldIndex>& searched,
                     std::size_t query_bytes) {
  try {
    const std::size_t room = room_for_cursor(text.size(), query_bytes, searched.size());
    const std::string body = cursor_body(text, room);
    CompactReader reader(body, room);
    const auto search = reader.take<std::uint64_t>();
    const bool is_earlier = std::exchange(origin.search, search) != search;
    const auto earlier = std::ranges::find(origin.earlier, search);
    if (is_earlier && earlier == origin.earlier.end()) {
      throw QueryError(
          "cursor belongs to another search: send the same collection, q, filters, sort and grouping with every page, "
          "and start again if the collection's fields have changed",
          Problem::invalid_cursor);
    }
    origin.boost_time = reader.take<std::optional<WallTime>>();
    Cursor cursor{reader.take<SortPosition>(), reader.take<TextPlan>()};
    if (is_earlier) {
      cursor.earlier = earlier - origin.earlier.begin();
    }
    if (!reader.at_end()) {
      check_blend(origin.blend.emplace(reader.take<Blend>()));
    }
    reader.expect_end();
    check_position(cursor.after, sort, collection);
    check_plan(cursor.plan, searched);
    return cursor;
  } catch (const FormatError&) {
    throw QueryError("cursor is damaged; pass the \"next\" of the previous page exactly as it came",
                     Problem::invalid_cursor);
  }
}

}  // namespace freshet::parse
