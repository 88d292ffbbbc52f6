// The kernels of vector search, for each instruction set of this processor, against plain loops.

#include "searchnode/index/vectors/kernels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/catch.h"
#include "tests/support/instruction_sets.h"

namespace freshet::index {
namespace {

using freshet::testing::on_each_instruction_set;
constexpr int kKernelRounds = 20;

template <typename Number>
std::vector<Number> draw(std::mt19937& random, std::size_t count, int least, int most) {
  std::vector<Number> numbers(count);
  std::ranges::generate(numbers,
                        [&] { return static_cast<Number>(least + static_cast<int>(random() % (most - least + 1))); });
  return numbers;
}

}  // namespace

TEST_CASE("dot products are exact for any length and number of rows") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    const std::size_t size = 1 + random() % 400;
    const auto query = draw<std::int16_t>(random, size, -32767, 32767);
    const auto bytes = draw<std::int8_t>(random, 5 * size, -127, 127);
    std::vector<const std::int8_t*> rows(1 + random() % 5);
    std::vector<std::int32_t> expected;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows[i] = &bytes[i * size];
      expected.push_back(std::inner_product(query.begin(), query.end(), rows[i], 0));
    }
    std::vector<std::int32_t> products(rows.size());
    dot_products(query, rows, products.data());
    REQUIRE(products == expected);
  });
}

TEST_CASE("a block's codes are looked up and compared with a bound") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    const std::size_t bytes = 1 + random() % 256;
    const auto block = draw<std::uint8_t>(random, bytes * kCodesPerBlock, 0, 255);
    const auto tables = draw<std::uint8_t>(random, 2 * bytes * kTableEntries, random() % 128, 127);
    std::vector<std::uint16_t> expected(kCodesPerBlock);
    for (std::size_t at = 0; at < block.size(); ++at) {
      const std::uint8_t* table = &tables[at / kCodesPerBlock * 2 * kTableEntries];
      expected[at % kCodesPerBlock] += table[block[at] & 15] + table[16 + (block[at] >> 4)];
    }
    std::vector<std::uint16_t> sums(kCodesPerBlock);
    sum_tables(block.data(), bytes, tables.data(), sums.data());
    REQUIRE(sums == expected);

    const auto offsets = draw<float>(random, kCodesPerBlock, -100, 100);
    const auto factors = draw<float>(random, kCodesPerBlock, 0, 3);
    const auto bound = [&](std::size_t i) { return offsets[i] + factors[i] * (sums[i] * 0.25F - 7); };
    std::uint64_t reached = 0;
    for (std::size_t i = 0; i < kCodesPerBlock; ++i) reached |= std::uint64_t{bound(i) >= bound(9)} << i;
    REQUIRE(reaching(sums.data(), offsets.data(), factors.data(), 0.25F, -7, bound(9)) == reached);
  });
}

TEST_CASE("the transform is Hadamard's") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    const std::size_t size = 64 << random() % 2;
    const auto before = draw<float>(random, size, -9, 9);
    auto signs = draw<float>(random, size, 0, 1);
    std::ranges::replace(signs, 0.0F, -1.0F);
    std::vector<float> after = before;
    std::vector<float> scratch(size);
    hadamard(after, signs.data(), scratch.data());
    double worst = 0;
    for (std::size_t row = 0; row < size; ++row) {
      double sum = 0;
      for (std::size_t i = 0; i < size; ++i) sum += before[i] * signs[i] * (std::popcount(row & i) % 2 == 0 ? 1 : -1);
      worst = std::max(worst, std::abs(after[row] - sum / std::sqrt(size)));
    }
    REQUIRE(worst < 1e-4);
  });
}

}  // namespace freshet::index
