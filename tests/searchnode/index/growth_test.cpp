// What an index writes and holds as it changes.

#include <random>
#include <sstream>
#include <string>

#include "searchnode/index/checkpoint.h"
#include "searchnode/index/column_index.h"
#include "tests/support/catch.h"

namespace freshet::index {
namespace {

const Generation kShop{.schema = {{{.name = "items",
                                    .key = {KeyType::integer},
                                    .fields = {{.name = "title", .type = FieldType::text, .language = "en"},
                                               {.name = "price", .type = FieldType::integer},
                                               {.name = "seller", .type = FieldType::keyword},
                                               {.name = "place", .type = FieldType::geo}}}}}};

/// An index, and seeded changes to it.
struct Shop {
  explicit Shop(IndexOptions options) : index(kShop, Column{}, options) {}

  Value value_of(FieldIndex field) {
    const auto number = static_cast<std::int64_t>(random() % 500);
    if (field == 0) return "brass" + std::to_string(number) + " lamp" + std::to_string(random() % 50);
    if (number < 20) return {};
    if (field == 1) return number;
    if (field == 2) return "seller" + std::to_string(number + random() % (1 + raw(index.next())));
    return GeoPoint{static_cast<double>(number % 3), static_cast<double>(number % 90)};
  }
  Update put(std::int64_t id) {
    return {.key = integer_key(id), .values = {{0, value_of(0)}, {1, value_of(1)}, {2, value_of(2)}, {3, value_of(3)}}};
  }
  Update patch(std::int64_t id, FieldIndex field) {
    return {.kind = Update::Kind::patch, .key = integer_key(id), .values = {{field, value_of(field)}}};
  }
  void apply(int count, const std::function<Update(int)>& make) {
    Batch batch{Column{}, index.next()};
    for (int i = 0; i < count; ++i) batch.updates.push_back(codec.encode(make(i)));
    index.apply(batch);
  }

  std::mt19937 random{1};
  UpdateCodec codec;
  ColumnIndex index;
};

std::vector<Update> documents_of(const ReadView& view) {
  std::vector<Update> documents;
  view.for_each_document(0, std::nullopt, [&](const Update& put) {
    documents.push_back(put);
    return true;
  });
  return documents;
}

std::string whole_checkpoint(const ColumnState& state) {
  std::ostringstream out;
  write_checkpoint(state, out);
  return out.str();
}

std::string increment_of(const CheckpointBaseline& baseline, const ReadView& view) {
  std::ostringstream out;
  baseline.write_increment(view.state(), out);
  return out.str();
}

ColumnState with_increment(const ColumnState& earlier, const std::string& bytes) {
  std::istringstream in(bytes);
  return read_increment(earlier, in);
}

TEST_CASE("increments give the same documents and statistics, through deletions, merges and rebuilt dictionaries") {
  Shop shop({.background = false, .max_segment_documents = 400, .min_ordered_documents = 16});
  ColumnState restored = shop.index.read().state();
  for (int round = 0; round < 40; ++round) {
    const CheckpointBaseline baseline(shop.index.read().state());
    shop.apply(round == 0 ? 1000 : 300, [&](int i) -> Update {
      const std::int64_t id = round == 0 ? i : shop.random() % 1000;
      if (round == 0 || i % 50 == 0) return shop.put(id);
      if (i % 50 == 1) return {.kind = Update::Kind::erase, .key = integer_key(id)};
      return shop.patch(id, 1 + i % 3);
    });
    if (round % 3 == 0) shop.index.settle();
    const ReadView view = shop.index.read();
    restored = with_increment(restored, increment_of(baseline, view));

    CAPTURE(round);
    REQUIRE(restored.next == view.next());
    REQUIRE(documents_of(ReadView(std::make_shared<ColumnState>(restored))) == documents_of(view));
    for (std::size_t place = 0; place < view.segments(); ++place) {
      const Segment& segment = *view.state(0).segments[place];
      const Segment& copy = *restored.collections[0]->segments.at(place);
      REQUIRE(copy.total_length(0) == segment.total_length(0));
      REQUIRE(copy.doc_freq(0, 0) == segment.doc_freq(0, 0));
    }
  }
}

TEST_CASE("an increment takes a few bytes for each bid, and is refused if it is damaged or out of place") {
  Shop shop({.background = false});
  shop.apply(3000, [&](int i) { return shop.put(i); });
  shop.index.settle();
  const ColumnState earlier = shop.index.read().state();
  shop.apply(200, [&](int i) { return shop.patch(15 * i, 1); });
  shop.index.settle();
  const std::string bytes = increment_of(CheckpointBaseline(earlier), shop.index.read());
  CHECK(bytes.size() < 600 + 200 * 8);

  CHECK_THROWS_WITH(with_increment(with_increment(earlier, bytes), bytes),
                    "the checkpoint is damaged: an increment is missing");
  const std::string before = whole_checkpoint(earlier);
  for (std::size_t place = 0; place < bytes.size(); place += 7) {
    std::string damaged = bytes;
    damaged[place] ^= 0x10;
    REQUIRE_THROWS_AS(with_increment(earlier, damaged), FormatError);
    REQUIRE_THROWS_AS(with_increment(earlier, bytes.substr(0, place)), FormatError);
  }
  CHECK((whole_checkpoint(earlier) == before));
}

TEST_CASE("while all text is rewritten, an index with its largest merge stays within half again of its rest") {
  constexpr int kDocuments = 8000;
  constexpr int kStep = 200;
  Shop shop({.background = false, .merge_bytes = 1});
  const auto long_put = [&](std::int64_t id) {
    Update put = shop.put(id);
    std::get<std::string>(put.values[0].value).append(480, ' ');  // too short to be compressed
    return put;
  };
  for (int first = 0; first < kDocuments; first += kStep) shop.apply(kStep, [&](int i) { return long_put(first + i); });
  shop.index.settle();
  const auto rest = static_cast<double>(shop.index.read().memory_bytes());

  const int stride = GENERATE(1, 4099);  // in key order, and scattered
  std::size_t peak = 0;
  for (int first = 0; first < kDocuments; first += kStep) {
    shop.apply(kStep, [&](int i) { return long_put((first + i) * stride % kDocuments); });
    const ReadView view = shop.index.read();
    std::size_t largest = 0;
    for (const Shared<Segment>& segment : view.state(0).segments) largest = std::max(largest, segment->memory_bytes());
    peak = std::max(peak, view.memory_bytes() + largest);
  }
  CHECK(static_cast<double>(peak) < 1.5 * rest);
  shop.index.settle();
  CHECK(shop.index.read().documents(0) == kDocuments);
  CHECK(shop.index.read().segments() <= 8);
}

}  // namespace
}  // namespace freshet::index
