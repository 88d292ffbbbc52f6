#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "searchnode/index/storage/archive.h"
#include "searchnode/index/storage/doc_id.h"
#include "searchnode/index/storage/shared.h"

namespace freshet::index {

using Number = std::optional<std::int64_t>;
inline constexpr std::int64_t kLeast = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t kGreatest = std::numeric_limits<std::int64_t>::max();

/// An integer that compares as the double does in PostgreSQL, with NaN above all; but -0 lies just below 0.
inline std::int64_t ordered(double value) {
  if (value != value) {
    return kGreatest;
  }
  const auto bits = std::bit_cast<std::int64_t>(value);
  return bits < 0 ? bits ^ kGreatest : bits;
}
inline double unordered(std::int64_t number) {
  return number == kGreatest ? std::numeric_limits<double>::quiet_NaN()
                             : std::bit_cast<double>(number < 0 ? number ^ kGreatest : number);
}

/// Nullable integers, changed in place. Each is stored as its distance from `null()`, a number that the array does not
/// hold, in as few bytes as the spread allows. A copy shares its pages with the original until either changes them.
class NumberArray {
 public:
  NumberArray() = default;
  explicit NumberArray(std::span<const Number> numbers);

  std::uint32_t size() const { return size_; }
  std::int64_t null() const { return base_; }
  // These three only ever widen.
  std::int64_t least() const { return least_; }
  std::int64_t greatest() const { return greatest_; }
  bool may_be_null() const { return may_be_null_; }

  /// Calls `use` with a function from an index to its number or `null()`. That function is specialised for the width,
  /// so that a loop inside `use` has no switch in it.
  template <typename Use>
  auto with_reader(Use use) const {
    switch (width_) {
      case 1:
        return use(reader<std::uint8_t>());
      case 2:
        return use(reader<std::uint16_t>());
      case 4:
        return use(reader<std::uint32_t>());
      default:
        return use(reader<std::uint64_t>());
    }
  }
  Number operator[](std::uint32_t i) const {
    const std::int64_t number = with_reader([i](auto read) { return read(i); });
    return number == base_ ? Number{} : number;
  }

  const void* place_of(std::uint32_t i) const { return data_[i / kPageSize] + std::size_t{i % kPageSize} * width_; }

  /// One store, unless the page is shared or the number needs a wider array.
  void set(std::uint32_t i, Number number);
  /// The size of the pages that a copy no longer shares. If 0, the two are equal.
  std::size_t unshared_bytes(const NumberArray& other) const;
  /// The indexes at which a copy has come to differ, in ascending order. Shared pages cost nothing.
  void for_each_difference(const NumberArray& other, const std::function<void(std::uint32_t)>& visit) const;

  std::size_t memory_bytes() const { return std::size_t{size_} * width_; }
  void save(ArchiveWriter& out) const;
  void restore(ArchiveReader& in);

 private:
  static constexpr std::uint32_t kPageSize = 8192;
  using Page = std::vector<std::uint8_t>;

  template <typename Code>
  struct Reader {
    const std::uint8_t* const* pages;
    std::uint64_t base;

    std::int64_t operator()(std::uint32_t i) const {
      Code code;
      std::memcpy(&code, pages[i / kPageSize] + i % kPageSize * sizeof code, sizeof code);
      return static_cast<std::int64_t>(base + code);
    }
  };
  template <typename Code>
  Reader<Code> reader() const {
    return {data_.data(), static_cast<std::uint64_t>(base_)};
  }
  void choose_coding(std::span<const Number> numbers);
  void add_page(Page page);
  void note(Number number);
  std::uint64_t code_of(Number number) const;

  std::vector<Shared<Page>> pages_;
  std::vector<const std::uint8_t*> data_;  ///< of each page, to spare readers two loads
  std::int64_t base_ = 0;
  std::int64_t least_ = kGreatest;
  std::int64_t greatest_ = kLeast;
  std::uint32_t size_ = 0;
  std::uint8_t width_ = 1;
  bool may_be_null_ = false;
};

}  // namespace freshet::index
