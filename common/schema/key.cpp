#include "common/schema/key.h"

#include <xxhash.h>

#include <boost/endian/conversion.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/uuid/string_generator.hpp>
#include <boost/uuid/uuid_io.hpp>
#include <charconv>

#include "common/runtime/error.h"

namespace freshet {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

bool append_key_part(Key& key, KeyType type, std::string_view part, bool last) {
  if (type == KeyType::integer) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(part.data(), part.data() + part.size(), value);
    key += integer_key(value);
    return error == std::errc{} && end == part.data() + part.size();
  }
  if (type == KeyType::uuid) {
    try {
      const boost::uuids::uuid uuid = boost::uuids::string_generator()(part.begin(), part.end());
      key.append(uuid.begin(), uuid.end());
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  }
  key += part;
  if (!last) key += '\0';
  return part.find('\0') == std::string_view::npos;
}

std::string_view take_key_bytes(std::string_view& key, std::size_t count) {
  if (count > key.size()) throw FormatError("a key is shorter than its types call for");
  const std::string_view bytes = key.substr(0, count);
  key.remove_prefix(count);
  return bytes;
}

std::string take_key_part(std::string_view& key, KeyType type, bool last) {
  if (type == KeyType::integer) return std::to_string(key_integer(take_key_bytes(key, 8)));
  if (type == KeyType::uuid) {
    boost::uuids::uuid uuid{};
    std::ranges::copy(take_key_bytes(key, 16), uuid.begin());
    return to_string(uuid);
  }
  std::string text(take_key_bytes(key, last ? key.size() : key.find('\0')));
  if (!last) key.remove_prefix(1);
  return text;
}

}  // namespace

Key integer_key(std::int64_t value) {
  Key key(8, '\0');
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(key.data()), value ^ kSignBit);
  return key;
}

std::int64_t key_integer(std::string_view key) {
  if (key.size() < 8) throw FormatError("an integer key is shorter than 8 bytes");
  return static_cast<std::int64_t>(boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data())) ^
                                   kSignBit);
}

std::optional<Key> key_from_parts(KeyTypes types, std::span<const std::string_view> parts) {
  if (parts.size() != types.size()) return std::nullopt;
  Key key;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (!append_key_part(key, types[i], parts[i], i + 1 == types.size())) return std::nullopt;
  }
  return key;
}

std::vector<std::string> key_parts(KeyTypes types, std::string_view key) {
  std::vector<std::string> parts;
  parts.reserve(types.size());
  for (std::size_t i = 0; i < types.size(); ++i) parts.push_back(take_key_part(key, types[i], i + 1 == types.size()));
  if (!key.empty()) throw FormatError("a key is longer than its types call for");
  return parts;
}

std::string key_to_id(KeyTypes types, std::string_view key) {
  if (types.size() == 1) return take_key_part(key, types[0], true);
  const std::vector<std::string> parts = key_parts(types, key);
  std::string id;
  for (std::size_t i = 0; i < types.size(); ++i) {
    id += i == 0 ? '[' : ',';
    id += types[i] == KeyType::integer ? parts[i] : boost::json::serialize(boost::json::string_view(parts[i]));
  }
  return id + ']';
}

std::optional<Key> key_from_id(KeyTypes types, std::string_view id) {
  if (types.size() == 1) return key_from_parts(types, {&id, 1});
  boost::system::error_code error;
  const boost::json::value parsed = boost::json::parse(id, error);
  if (!parsed.is_array() || parsed.get_array().size() != types.size()) return std::nullopt;
  Key key;
  for (std::size_t i = 0; i < types.size(); ++i) {
    const boost::json::value& element = parsed.get_array()[i];
    if (!element.is_string() && !element.is_int64()) return std::nullopt;
    const std::string part =
        element.is_string() ? std::string(element.get_string()) : std::to_string(element.get_int64());
    if (!append_key_part(key, types[i], part, i + 1 == types.size())) return std::nullopt;
  }
  return key;
}

Column column_of(std::string_view key, std::uint32_t columns) {
  return static_cast<Column>(XXH3_64bits(key.data(), key.size()) % columns);
}

}  // namespace freshet
