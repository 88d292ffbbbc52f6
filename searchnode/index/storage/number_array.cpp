#include "searchnode/index/storage/number_array.h"

#include <algorithm>

namespace freshet::index {
namespace {

std::uint64_t greatest_code(unsigned width) {
  return ~std::uint64_t{0} >> (64 - 8 * width);
}

void store_code(std::uint8_t* at, std::uint64_t code, unsigned width) {
  switch (width) {
    case 1:
      std::memcpy(at, &code, 1);
      break;
    case 2:
      std::memcpy(at, &code, 2);
      break;
    case 4:
      std::memcpy(at, &code, 4);
      break;
    default:
      std::memcpy(at, &code, 8);
  }
}

struct NumberArrayHeader {
  std::int64_t base;
  std::int64_t least;
  std::int64_t greatest;
  std::uint32_t size;
  std::uint16_t width;
  std::uint16_t may_be_null;
};

}  // namespace

NumberArray::NumberArray(std::span<const Number> numbers) : size_(numbers.size()) {
  choose_coding(numbers);
  for (std::uint32_t first = 0; first < size_; first += kPageSize) {
    const std::uint32_t count = std::min(kPageSize, size_ - first);
    Page page(std::size_t{count} * width_);
    for (std::uint32_t i = 0; i < count; ++i) {
      store_code(&page[i * width_], code_of(numbers[first + i]), width_);
    }
    add_page(std::move(page));
  }
}

// A quarter of the codes at least stay free, half of them on either side, so that drifting numbers seldom recode.
void NumberArray::choose_coding(std::span<const Number> numbers) {
  for (const Number& number : numbers) {
    note(number);
  }
  if (least_ > greatest_) {
    return;
  }
  const std::uint64_t spread = static_cast<std::uint64_t>(greatest_) - static_cast<std::uint64_t>(least_);
  while (width_ < 8 && spread > greatest_code(width_) / 4 * 3) {
    width_ *= 2;
  }
  auto base = static_cast<std::uint64_t>(least_) - (greatest_code(width_) - spread) / 2;
  while (width_ == 8 && std::ranges::count(numbers, Number{static_cast<std::int64_t>(base)}) != 0) {
    base = base * 6364136223846793005U + 1442695040888963407U;  // any unused number will do: codes wrap around
  }
  base_ = static_cast<std::int64_t>(base);
}

void NumberArray::note(Number number) {
  if (number) {
    least_ = std::min(least_, *number);
    greatest_ = std::max(greatest_, *number);
  } else {
    may_be_null_ = true;
  }
}

std::uint64_t NumberArray::code_of(Number number) const {
  return number ? static_cast<std::uint64_t>(*number) - static_cast<std::uint64_t>(base_) : 0;
}

void NumberArray::add_page(Page page) {
  pages_.emplace_back(std::move(page));
  data_.push_back(pages_.back()->data());
}

void NumberArray::set(std::uint32_t i, Number number) {
  const std::uint64_t code = code_of(number);
  if (number && (code == 0 || code > greatest_code(width_))) [[unlikely]] {
    std::vector<Number> numbers(size_);
    for (std::uint32_t j = 0; j < size_; ++j) {
      numbers[j] = (*this)[j];
    }
    numbers[i] = number;
    *this = NumberArray(numbers);
    return;
  }
  note(number);
  Page& page = pages_[i / kPageSize].edit();
  data_[i / kPageSize] = page.data();
  store_code(&page[i % kPageSize * width_], code, width_);
}

std::size_t NumberArray::unshared_bytes(const NumberArray& other) const {
  std::size_t pages = 0;
  for (std::size_t page = 0; page < data_.size(); ++page) pages += data_[page] == other.data_[page] ? 0 : 1;
  return std::min(pages * kPageSize * width_, memory_bytes());
}

void NumberArray::for_each_difference(const NumberArray& other, const std::function<void(std::uint32_t)>& visit) const {
  constexpr std::uint32_t kRun = 32;
  const bool same_coding = base_ == other.base_ && width_ == other.width_;
  for (std::uint32_t page = 0; page < pages_.size(); ++page) {
    const std::uint32_t count = pages_[page].same_as(other.pages_[page]) ? 0 : pages_[page]->size() / width_;
    for (std::uint32_t from = 0; from < count; from += kRun) {
      const std::uint32_t to = std::min(from + kRun, count);
      if (same_coding &&
          std::memcmp(data_[page] + from * width_, other.data_[page] + from * width_, (to - from) * width_) == 0) {
        continue;
      }
      for (std::uint32_t i = page * kPageSize + from; i < page * kPageSize + to; ++i) {
        if ((*this)[i] != other[i]) {
          visit(i);
        }
      }
    }
  }
}

void NumberArray::save(ArchiveWriter& out) const {
  out.value(NumberArrayHeader{base_, least_, greatest_, size_, width_, may_be_null_});
  for (const Shared<Page>& page : pages_) {
    out.array(*page);
  }
}

void NumberArray::restore(ArchiveReader& in) {
  const auto header = in.value<NumberArrayHeader>();
  in.require(std::has_single_bit(header.width) && header.width <= 8, "an array has no valid width");
  base_ = header.base;
  least_ = header.least;
  greatest_ = header.greatest;
  size_ = header.size;
  width_ = header.width;
  may_be_null_ = header.may_be_null != 0;
  for (std::uint64_t first = 0; first < size_; first += kPageSize) {
    Page page;
    in.array(page);
    in.require(page.size() == std::min<std::uint64_t>(kPageSize, size_ - first) * width_, "a page has the wrong size");
    add_page(std::move(page));
  }
}

}  // namespace freshet::index
