#pragma once

#include <bit>
#include <boost/endian/conversion.hpp>
#include <boost/pfr/core.hpp>
#include <concepts>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "common/runtime/error.h"
#include "common/runtime/time.h"

/// Plain structs as bytes, by reflection, so that the types of a query need no second definition.
///
/// Integers are varints, zigzagged if signed; floats are little-endian; strings and vectors have their size first, and
/// variants their index. A struct is a mask of the members that differ from their defaults, then those members. So the
/// order and the defaults of members are part of the format. A member that is added at the end keeps old bytes
/// readable, and an older reader refuses only the bytes that use it.
namespace freshet::inline query {

template <typename T>
concept PlainStruct = std::is_aggregate_v<T> && !std::is_empty_v<T>;

/// Appends to a string, which must outlive it.
class CompactWriter {
 public:
  explicit CompactWriter(std::string& out) : out_(out) {}

  template <std::unsigned_integral T>
  void put(T number) {
    std::uint64_t rest = number;
    for (; rest >= 0x80; rest >>= 7) {
      out_.push_back(static_cast<char>(rest | 0x80));
    }
    out_.push_back(static_cast<char>(rest));
  }
  void put(std::int64_t number) { put(static_cast<std::uint64_t>((number << 1) ^ (number >> 63))); }
  template <typename T>
    requires std::is_enum_v<T>
  void put(T value) {
    put(static_cast<std::uint64_t>(value));
  }
  template <std::floating_point T>
  void put(T number) {
    unsigned char bytes[sizeof(T)];
    boost::endian::endian_store<T, sizeof(T), boost::endian::order::little>(bytes, number);
    out_.append(reinterpret_cast<const char*>(bytes), sizeof(T));
  }
  void put(std::monostate) {}
  void put(WallTime time) { put(std::int64_t{time.time_since_epoch().count()}); }
  void put(const std::string& text) {
    put(text.size());
    out_.append(text);
  }
  template <typename T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) {
      put(item);
    }
  }
  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) {
      put(*value);
    }
  }
  template <typename T>
  void put(const std::shared_ptr<const T>& value) {
    put(*value);
  }
  template <typename... Ts>
  void put(const std::variant<Ts...>& value) {
    put(value.index());
    std::visit([this](const auto& held) { this->put(held); }, value);
  }
  template <PlainStruct T>
  void put(const T& value) {
    static const T kDefault{};
    put_members(boost::pfr::structure_tie(value), boost::pfr::structure_tie(kDefault),
                std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
  }

 private:
  template <typename Tuple, std::size_t... I>
  void put_members(const Tuple& members, const Tuple& defaults, std::index_sequence<I...>) {
    const std::uint64_t mask = ((std::uint64_t{!(std::get<I>(members) == std::get<I>(defaults))} << I) | ...);
    put(mask);
    (((mask >> I & 1) != 0 ? put(std::get<I>(members)) : void()), ...);
  }

  std::string& out_;
};

/// Reads into default-constructed values. Throws `FormatError`.
class CompactReader {
 public:
  /// `room` limits the memory of the vectors that are read, where one byte can stand for a large element.
  explicit CompactReader(std::string_view bytes, std::size_t room = std::numeric_limits<std::size_t>::max())
      : rest_(bytes), room_(room) {}

  template <typename T>
  T take() {
    T value{};
    get(value);
    return value;
  }
  bool at_end() const { return rest_.empty(); }
  void expect_end() const { require(rest_.empty(), "has bytes after its end"); }

 private:
  /// Above what the limits of filters and boosts allow.
  static constexpr int kMaxDepth = 512;

  static void require(bool holds, const char* otherwise) {
    if (!holds) {
      throw FormatError(std::string("a query message ") + otherwise);
    }
  }
  std::string_view bytes(std::size_t count) {
    require(count <= rest_.size(), "is cut short");
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }
  std::uint64_t varint() {
    std::uint64_t number = 0;
    for (int shift = 0;; shift += 7) {
      require(shift < 64, "holds a number that is too long");
      const auto byte = static_cast<unsigned char>(bytes(1)[0]);
      number |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) {
        return number;
      }
    }
  }

  template <std::unsigned_integral T>
  void get(T& number) {
    const std::uint64_t wide = varint();
    require(wide <= std::numeric_limits<T>::max(), "holds a number that is too large");
    number = static_cast<T>(wide);
  }
  void get(std::int64_t& number) {
    const std::uint64_t zigzag = varint();
    number = static_cast<std::int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }
  template <typename T>
    requires std::is_enum_v<T>
  void get(T& value) {
    value = static_cast<T>(take<std::make_unsigned_t<T>>());
  }
  template <std::floating_point T>
  void get(T& number) {
    number = boost::endian::endian_load<T, sizeof(T), boost::endian::order::little>(
        reinterpret_cast<const unsigned char*>(bytes(sizeof(T)).data()));
  }
  void get(std::monostate&) {}
  void get(WallTime& time) { time = WallTime(std::chrono::microseconds(take<std::int64_t>())); }
  void get(std::string& text) { text = bytes(varint()); }
  template <typename T>
  void get(std::vector<T>& items) {
    const std::uint64_t count = varint();
    require(count <= rest_.size(), "is cut short");
    require(count * sizeof(T) <= room_, "is too large");
    room_ -= count * sizeof(T);
    items.resize(count);
    for (T& item : items) {
      get(item);
    }
  }
  template <typename T>
  void get(std::optional<T>& value) {
    if (take<bool>()) {
      get(value.emplace());
    }
  }
  template <typename T>
  void get(std::shared_ptr<const T>& value) {
    value = std::make_shared<const T>(take<T>());
  }
  template <typename... Ts>
  void get(std::variant<Ts...>& value) {
    const std::uint64_t index = varint();
    require(index < sizeof...(Ts), "holds an unknown kind of value");
    std::size_t next = 0;
    ((next++ == index ? get(value.template emplace<Ts>()) : void()), ...);
  }
  template <PlainStruct T>
  void get(T& value) {
    require(++depth_ <= kMaxDepth, "is nested too deeply");
    get_members(boost::pfr::structure_tie(value), std::make_index_sequence<boost::pfr::tuple_size_v<T>>());
    --depth_;
  }
  template <typename Tuple, std::size_t... I>
  void get_members(const Tuple& members, std::index_sequence<I...>) {
    const std::uint64_t mask = varint();
    require(mask >> sizeof...(I) == 0, "uses a feature of a newer Freshet; upgrade this node");
    (((mask >> I & 1) != 0 ? get(std::get<I>(members)) : void()), ...);
  }

  std::string_view rest_;
  std::size_t room_;
  int depth_ = 0;
};

}  // namespace freshet::inline query
