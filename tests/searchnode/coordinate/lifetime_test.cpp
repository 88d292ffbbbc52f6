// What an index must keep true as it lives: through checkpoints, under a writer, and while merges run.

#include <atomic>
#include <fstream>
#include <sstream>
#include <thread>

#include "common/runtime/error.h"
#include "tests/fuzz/fuzzed_items.h"
#include "tests/searchnode/coordinate/reference.h"
#include "tests/support/catch.h"

namespace freshet::testing {
namespace {

std::vector<Update> documents_in(const index::ReadView& view) {
  std::vector<Update> documents;
  view.for_each_document(0, std::nullopt, [&](const Update& put) {
    documents.push_back(put);
    return true;
  });
  return documents;
}

std::string random_body(Dice& dice) {
  return "{" + random_search(dice).json() + "}";
}

TEST_CASE("an index that came from a checkpoint answers and goes on like one that never stopped") {
  Dice dice(11);
  Rows rows;
  const index::IndexOptions tiny{.background = false, .max_segment_documents = 150, .min_ordered_documents = 16};
  LocalColumns running(market_collection(), 2, tiny);
  LocalColumns restarted(market_collection(), 2, tiny);
  for (int round = 0; round < 20; ++round) {
    const std::vector<Update> updates = churn(rows, dice, 100, 0, 400);
    running.apply(updates);
    restarted.apply(updates);
    restarted.restart_from_checkpoints();
    for (int search = 0; search < 10; ++search) {
      const std::string body = random_body(dice);
      CAPTURE(round, body);
      REQUIRE(restarted.search_text(body) == running.search_text(body));
    }
  }
}

TEST_CASE("version 1 of a checkpoint stays readable") {
  const index::ReadView expected = fuzzed_items().view(Column{});
  std::ifstream file("tests/searchnode/coordinate/version_1.checkpoint", std::ios::binary);
  const index::ColumnIndex index(expected.generation(), Column{}, file);
  CHECK(index.next() == expected.next());
  CHECK(documents_in(index.read()) == documents_in(expected));
}

TEST_CASE("a checkpoint with any byte changed or missing, or of another column, is refused") {
  const index::ReadView view = fuzzed_items().view(Column{});
  std::ostringstream out;
  view.write_checkpoint(out);
  const auto open = [&](const std::string& bytes, Column column) {
    std::istringstream in(bytes);
    return index::ColumnIndex(view.generation(), column, in, {.background = false}).next();
  };
  CHECK(open(out.str(), Column{}) == view.next());
  CHECK_THROWS_AS(open(out.str(), Column{1}), FormatError);
  for (std::size_t place = 0; place < out.str().size(); place += 7) {
    std::string bytes = out.str();
    bytes[place] ^= 0x10;
    REQUIRE_THROWS_AS(open(bytes, Column{}), FormatError);
    REQUIRE_THROWS_AS(open(out.str().substr(0, place), Column{}), FormatError);
  }
}

TEST_CASE("views stay as they were while updates and background merges go on") {
  Dice dice(5);
  Rows rows;
  LocalColumns columns(market_collection(), 1, {.max_segment_documents = 3000, .min_ordered_documents = 16});
  std::atomic<int> changed_views = 0;
  std::jthread merger([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) columns.settle();
  });
  std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const index::ReadView view = columns.view(Column{});
      const std::vector<Update> first = documents_in(view);
      changed_views += first.size() != view.documents(0) || first != documents_in(view) ? 1 : 0;
    }
  });
  for (int batch = 0; batch < 150; ++batch) columns.apply(churn(rows, dice, 1 + dice.below(100), 0, 2000));
  reader = {};
  merger = {};
  CHECK(changed_views == 0);

  LocalColumns fresh(market_collection(), 1);
  std::vector<Update> base;
  for (const auto& [id, row] : rows) base.push_back(put_of(id, row));
  fresh.load(base);
  CHECK(documents_in(columns.view(Column{})) == documents_in(fresh.view(Column{})));
  for (int search = 0; search < 50; ++search) {
    const std::string body = random_body(dice);
    CAPTURE(body);
    REQUIRE(columns.search_text(body) == fresh.search_text(body));
  }
}

}  // namespace
}  // namespace freshet::testing
