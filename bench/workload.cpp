#include "bench/workload.h"

#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <unordered_set>

namespace freshet::bench {
namespace {

constexpr std::uint64_t kWords = 100'000;
constexpr std::uint64_t kCategories = 300;
constexpr std::uint64_t kSellers = 50'000;
constexpr WallTime kOpening = std::chrono::sys_days(std::chrono::year(2100) / 1 / 1);
/// Fields are numbered in the order of their names.
enum : FieldIndex { kCategory, kCondition, kEndsAt, kPrice, kSeller, kStatus, kTitle };

/// SplitMix64, and distributions that give the same numbers with any standard library.
class Dice {
 public:
  enum class Use : std::uint64_t { word, listing, title, category, query, price };

  Dice(Use use, std::uint64_t number) : state_(number * 8 + raw(use)) { state_ = next(); }

  std::uint64_t below(std::uint64_t count) { return next() % count; }
  double fraction() { return std::ldexp(static_cast<double>(next() >> 11), -53); }
  /// Zipf–Mandelbrot: rank r has a weight of 1 / (r + offset).
  std::uint64_t rank(std::uint64_t count, double offset) {
    return static_cast<std::uint64_t>(offset * std::pow(1 + static_cast<double>(count) / offset, fraction()) - offset);
  }
  /// Log-normal, with a median of 25.00.
  std::int64_t cents() {
    const double radius = std::sqrt(-2 * std::log(1 - fraction()));
    return 1 + std::llround(2500 * std::exp(1.2 * radius * std::cos(2 * std::numbers::pi * fraction())));
  }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  std::uint64_t state_;
};

std::uint64_t category_of(std::int64_t id) {
  return Dice(Dice::Use::category, id).rank(kCategories, 30);
}

}  // namespace

Workload::Workload(std::int64_t listings) : size_(listings) {
  Dice dice(Dice::Use::word, 0);
  for (std::unordered_set<std::string> seen; vocabulary_.size() < kWords;) {
    std::string word(4 + dice.below(6), ' ');
    for (char& letter : word) letter = static_cast<char>('a' + dice.below(26));
    if (seen.insert(word).second) vocabulary_.push_back(word);
  }
}

std::vector<std::string_view> Workload::title_words(std::int64_t id, std::uint64_t category) const {
  constexpr std::uint64_t kTypicalWords = 50;
  Dice dice(Dice::Use::title, id);
  std::vector<std::string_view> words(6 + dice.below(9));
  for (std::size_t i = 0; i < words.size(); ++i) {
    words[i] =
        vocabulary_[i < 2 ? 1000 + category * kTypicalWords + dice.rank(kTypicalWords, 2) : dice.rank(kWords, 8)];
    std::swap(words[i], words[dice.below(i + 1)]);
  }
  return words;
}

Listing Workload::listing(std::int64_t id) const {
  Dice dice(Dice::Use::listing, id);
  const std::uint64_t category = category_of(id);
  return {.id = id,
          .title = fmt::to_string(fmt::join(title_words(id, category), " ")),
          .category = fmt::format("category{}", category),
          .condition = std::string(kConditions.at(dice.below(kConditions.size()))),
          .seller = fmt::format("seller{}", dice.below(kSellers)),
          .price_cents = dice.cents(),
          .ends_at = kOpening + std::chrono::seconds(dice.below(10 * 86'400)),
          .status = dice.below(100) < 95 ? "active" : "ended"};
}

Query Workload::query(QueryKind kind, std::uint64_t number) const {
  Dice dice(Dice::Use::query, number);
  const Listing seen = listing(1 + static_cast<std::int64_t>(dice.below(size_)));
  const std::vector<std::string_view> words = title_words(seen.id, category_of(seen.id));
  const std::size_t first = dice.below(words.size());
  Query query{kind, std::string(words[first]), seen.category, seen.price_cents / 2, seen.price_cents * 2};
  if (kind == QueryKind::prefix) {
    query.text.resize(std::min(query.text.size(), 2 + dice.below(4)));
  } else if (dice.below(2) == 0) {
    query.text.append(" ").append(words[(first + 1 + dice.below(words.size() - 1)) % words.size()]);
  }
  return query;
}

PriceChange Workload::price_change(std::uint64_t number) const {
  Dice dice(Dice::Use::price, number);
  return {1 + static_cast<std::int64_t>(dice.below(size_)), dice.cents()};
}

Schema Workload::schema() {
  return {{{.name = "listings",
            .key = {KeyType::integer},
            .fields = {{"category", FieldType::keyword},
                       {"condition", FieldType::keyword},
                       {"ends_at", FieldType::timestamp},
                       {.name = "price", .type = FieldType::decimal, .scale = 2},
                       {"seller", FieldType::keyword},
                       {"status", FieldType::keyword},
                       {.name = "title", .type = FieldType::text, .language = "en"}}}}};
}

Update Workload::put(const Listing& listing) {
  return {.key = integer_key(listing.id),
          .values = {{kCategory, listing.category},
                     {kCondition, listing.condition},
                     {kEndsAt, listing.ends_at.time_since_epoch().count()},
                     {kPrice, listing.price_cents},
                     {kSeller, listing.seller},
                     {kStatus, listing.status},
                     {kTitle, listing.title}}};
}

Update Workload::patch(PriceChange change) {
  return {.kind = Update::Kind::patch, .key = integer_key(change.id), .values = {{kPrice, change.price_cents}}};
}

}  // namespace freshet::bench
