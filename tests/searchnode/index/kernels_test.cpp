// Each vector kernel, for each instruction set of this processor, against a plain loop.

#include <algorithm>
#include <random>
#include <set>

#include "searchnode/index/storage/doc_id.h"
#include "tests/support/catch.h"
#include "tests/support/instruction_sets.h"

using namespace freshet::index;

namespace {

using Numbers = std::vector<std::uint32_t>;

using freshet::testing::on_each_instruction_set;
constexpr int kKernelRounds = 300;

Numbers ascending_docs(std::mt19937& random, std::uint32_t widest_gap) {
  Numbers docs(1 + random() % 128);
  std::uint32_t doc = random() % 1000;
  std::ranges::generate(docs, [&] { return doc += 1 + random() % widest_gap; });
  return docs;
}

}  // namespace

TEST_CASE("packed documents come back, whatever their gaps") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    const Numbers docs = ascending_docs(random, 1 << random() % 24);
    Numbers gaps;
    for (std::size_t i = 0; i < docs.size(); ++i) gaps.push_back(docs[i] - docs[i < kLanes ? 0 : i - kLanes]);
    Numbers words;
    const unsigned bits = pack(gaps, words);
    REQUIRE(words.size() == packed_words(gaps.size(), bits));
    words.resize(words.size() + kPackedPadding);
    Numbers unpacked(128);
    unpack_docs(words.data(), bits, docs.size(), docs[0], unpacked.data());
    unpacked.resize(docs.size());
    REQUIRE(unpacked == docs);
    REQUIRE(unpack_one(words.data(), bits, gaps.size() - 1) == gaps.back());
  });
}

TEST_CASE("wanted documents are found where a plain search finds them") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    Numbers docs = ascending_docs(random, 4);
    Numbers wanted = ascending_docs(random, 1 + random() % 40);
    wanted.push_back(docs.back());
    std::erase_if(wanted, [&](std::uint32_t doc) { return doc >= docs.back(); });
    wanted.push_back(docs.back());
    std::vector<std::uint8_t> expected;
    for (const std::uint32_t doc : wanted) {
      const auto found = std::ranges::find(docs, doc);
      expected.push_back(found == docs.end() ? kAbsent : found - docs.begin());
    }
    docs.resize(docs.size() + kSearchPadding, INT32_MAX);
    std::vector<std::uint8_t> indexes(wanted.size());
    find_docs(docs.data(), wanted, indexes.data());
    REQUIRE(indexes == expected);
  });
}

TEST_CASE("lists of any sizes are intersected and united as plain loops do it") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    const Numbers set = ascending_docs(random, 1 + random() % 20);
    const Numbers docs = ascending_docs(random, 1 + random() % 20);
    Numbers expected;
    for (const std::uint32_t doc : docs) expected.push_back(std::ranges::count(set, doc));
    Numbers found(docs.size());
    mark_members(set, docs, found.data());
    REQUIRE(found == expected);

    Numbers both = set;
    both.insert(both.end(), docs.begin(), docs.end());
    const std::set<std::uint32_t> distinct(both.begin(), both.end());
    sort_unique(both);
    REQUIRE(std::ranges::equal(both, distinct));
  });
}

TEST_CASE("flagged documents are kept in their order, and nothing is written past the end") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    Numbers docs = ascending_docs(random, 9);
    Numbers flags;
    Numbers expected;
    for (const std::uint32_t doc : docs) {
      if (flags.emplace_back(random() % 2) != 0) expected.push_back(doc);
    }
    docs.push_back(0);
    const std::size_t kept = keep_flagged(std::span(docs).first(flags.size()), flags.data());
    REQUIRE(docs.back() == 0);
    docs.resize(kept);
    REQUIRE(docs == expected);
  });
}

TEST_CASE("the first code in a range, or the greatest code, is found") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    const auto any_code = [&] { return static_cast<std::uint16_t>(random() % 100 * 662 - 1); };
    std::vector<std::uint16_t> codes(random() % 100);
    std::ranges::generate(codes, any_code);
    const std::uint16_t low = any_code();
    const auto high = static_cast<std::uint16_t>(std::min<std::size_t>(UINT16_MAX, low + random() % 2000));
    const auto expected =
        std::ranges::find_if(codes, [&](std::uint16_t code) { return (low <= code && code <= high) || code == 65535; });
    REQUIRE(find_code(codes, low, high) == static_cast<std::size_t>(expected - codes.begin()));
  });
}

TEST_CASE("numbers at or above a bound are counted") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    std::vector<std::int64_t> numbers(random() % 100);
    std::ranges::generate(numbers, [&] { return (static_cast<std::int64_t>(random() % 9) - 4) * (1LL << 60); });
    const std::int64_t bound = (static_cast<std::int64_t>(random() % 9) - 4) * (1LL << 60);
    const std::size_t expected = std::ranges::count_if(numbers, [&](std::int64_t number) { return number >= bound; });
    REQUIRE(count_at_least(numbers, bound) == expected);
  });
}

TEST_CASE("common bits are counted as a plain loop counts them") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    std::vector<std::uint64_t> a(random() % 40);
    std::vector<std::uint64_t> b(a.size());
    std::size_t expected = 0;
    for (std::size_t bit = 0; bit < 64 * a.size(); ++bit) {
      const std::uint64_t both = random() % 4;
      a[bit / 64] |= (both & 1) << bit % 64;
      b[bit / 64] |= (both >> 1) << bit % 64;
      expected += both == 3 ? 1 : 0;
    }
    REQUIRE(count_common_bits(a, b) == expected);
  });
}

TEST_CASE("entries in a range are marked as a plain loop marks them") {
  on_each_instruction_set(kKernelRounds, [](std::mt19937& random) {
    Numbers entries(100 + kSearchPadding);
    std::ranges::generate(entries, [&] { return random() % 50; });
    Numbers starts(random() % 9);
    std::ranges::generate(starts, [&] { return random() % 100; });
    const auto first = static_cast<std::uint32_t>(random() % 40);
    const EntryRange range{first, first + static_cast<std::uint32_t>(random() % 20)};
    Numbers expected(starts.size());
    for (std::size_t i = 0; i < starts.size(); ++i) {
      for (std::size_t at = 0; at < kSearchPadding; ++at) {
        expected[i] |= (entries[starts[i] + at] >= range.first && entries[starts[i] + at] < range.end ? 1 : 0) << at;
      }
    }
    Numbers masks(starts.size());
    mark_entries(entries.data(), starts, range, masks.data());
    REQUIRE(masks == expected);
  });
}
