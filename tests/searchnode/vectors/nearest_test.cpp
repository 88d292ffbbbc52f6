// The index of vectors against a scan in doubles.

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "common/schema/vector.h"
#include "searchnode/execute/vectors/nearest_search.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet {
namespace {

using Point = std::vector<float>;

constexpr std::size_t kRows = 4000;
constexpr std::size_t kTop = 10;

/// Row `i` has the price `i % 100`.
class Cloud {
 public:
  /// With no clusters, no list is much better than another.
  Cloud(Metric metric, bool quantize, std::size_t clusters)
      : field_{.name = "v", .type = FieldType::vector, .dimensions = 40, .metric = metric, .quantize = quantize},
        columns({.name = "rows", .key = {KeyType::integer}, .fields = {{"price", FieldType::integer}, field_}}, 1) {
    move_clusters(clusters);
    columns.load(draw_rows(0, kRows));
  }

  void move_clusters(std::size_t clusters) {
    centres_.assign(std::max<std::size_t>(clusters, 1), Point(field_.dimensions));
    for (std::size_t i = 0; i < clusters; ++i) std::ranges::generate(centres_[i], [&] { return 1 + normal_(random_); });
  }

  std::vector<Update> draw_rows(std::size_t first, std::size_t count) {
    std::vector<Update> puts;
    for (std::size_t row = first; row < first + count; ++row) {
      const std::string value = encode_vector(field_, draw());
      points_[row] = decode_vector(field_, value);
      puts.push_back({.key = key_of(row), .values = {{0, std::int64_t(row % 100)}, {1, value}}});
    }
    return puts;
  }

  /// Of the nearest that cost less than `price`, over some queries.
  double recall(std::int64_t price, bool exact = false) {
    constexpr int kQueries = 15;
    const Filter filter{.kind = Filter::Kind::range, .field = {0}, .high = {price, false}};
    const index::ReadView view = columns.view(Column{});
    execute::Deadline never;
    double found = 0;
    for (int i = 0; i < kQueries; ++i) {
      const NearestRequest request{.field = 1, .vector = draw(), .exact = exact};
      const std::set<Key, std::less<>> expected = scan(request.vector, price);
      for (const auto& near : execute::search_nearest(view.state(0), std::array{&filter}, request, kTop, never)) {
        found += expected.count(view.state(0).segments[near.address.segment]->keys()[near.address.doc]);
      }
    }
    return found / kQueries / kTop;
  }

 private:
  static Key key_of(std::size_t row) { return *key_from_id(std::vector{KeyType::integer}, std::to_string(row)); }

  Point draw() {
    Point point = centres_[random_() % centres_.size()];
    for (float& number : point) number += normal_(random_);
    return point;
  }

  std::set<Key, std::less<>> scan(const Point& query, std::size_t price) const {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (std::size_t row = 0; row < kRows; ++row) {
      if (row % 100 >= price) continue;
      double product = 0;
      double squares = 0;
      for (const float *a = query.data(), *b = points_[row].data(), *end = a + query.size(); a != end; ++a, ++b) {
        product += double{*a} * *b;
        squares += double{*b} * *b;
      }
      const std::array by_metric{product / std::sqrt(squares), product, 2 * product - squares};
      ranked.emplace_back(-by_metric[raw(field_.metric)], row);
    }
    std::ranges::partial_sort(ranked, ranked.begin() + kTop);
    std::set<Key, std::less<>> keys;
    for (std::size_t i = 0; i < kTop; ++i) keys.insert(key_of(ranked[i].second));
    return keys;
  }

  Field field_;
  std::mt19937 random_{1};
  std::normal_distribution<float> normal_;
  std::vector<Point> centres_;
  std::vector<Point> points_{kRows};

 public:
  testing::LocalColumns columns;
};

}  // namespace

TEST_CASE("the index finds nearly all that a scan does, whatever the metric, the data and the filter") {
  const Metric metric = GENERATE(Metric::cosine, Metric::dot, Metric::l2);
  const bool clustered = GENERATE(false, true);
  CAPTURE(raw(metric), clustered);
  Cloud cloud(metric, clustered == (metric != Metric::dot), clustered ? 30 : 0);
  REQUIRE(cloud.columns.view(Column{}).state(0).segments[0]->vectors(1)->lists().size() > 1);
  CHECK(cloud.recall(100) >= 0.95);
  CHECK(cloud.recall(40) >= 0.95);
  CHECK(cloud.recall(1) == 1);
  CHECK(cloud.recall(50, true) == 1);
}

TEST_CASE("recall holds while vectors are replaced by others that lie elsewhere, and after a restart") {
  Cloud cloud(Metric::cosine, true, 30);
  for (std::size_t done = 0; done < 2 * kRows; done += kRows / 4) {
    if (done % kRows == 0) cloud.move_clusters(30);
    cloud.columns.apply(cloud.draw_rows(done % kRows, kRows / 4));
    if (done % (kRows / 2) == 0) CHECK(cloud.recall(100) >= 0.95);
    cloud.columns.settle();
  }
  cloud.columns.restart_from_checkpoints();
  CHECK(cloud.recall(100) >= 0.95);
}

TEST_CASE("a quantized vector of 384 dimensions takes less than 1.5 bytes for each, with its index") {
  const Field field{.name = "v", .type = FieldType::vector, .dimensions = 384, .quantize = true};
  std::mt19937 random(1);
  std::vector<Value> values;
  for (Point point(field.dimensions); values.size() < index::VectorLists::kLeastVectors;) {
    std::ranges::generate(point, [&] { return static_cast<float>(random() % 100); });
    values.emplace_back(encode_vector(field, point));
  }
  std::vector<const Value*> pointers(values.size());
  std::ranges::transform(values, pointers.begin(), [](const Value& value) { return &value; });
  const index::VectorValues vectors(field, pointers);
  CHECK(vectors.lists().size() > 1);
  CHECK(2 * vectors.memory_bytes() < 3 * values.size() * field.dimensions);
}

}  // namespace freshet
