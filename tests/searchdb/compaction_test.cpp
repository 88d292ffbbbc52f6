#include <atomic>
#include <random>
#include <set>

#include "searchdb/compactor.h"
#include "searchdb/key_cursor.h"
#include "tests/searchdb/fixture.h"
#include "tests/support/catch.h"

using namespace freshet;
using namespace freshet::searchdb;
using test::Documents;

namespace {

constexpr CompactionLimits kTinyLimits{.min_bytes = 1, .max_bytes = 1 << 20, .chunk_bytes = 2000};

/// Logs random updates to column 0, and keeps what they amount to.
struct History : test::SearchDb {
  History() { mark_scanned(connection, generation.id); }

  void append(int count, unsigned erased_percent = 15) {
    UpdateCodec codec;
    UpdateList updates;
    for (int i = 0; i < count; ++i) updates.push_back(codec.encode(random_update(erased_percent)));
    test::replay(updates, expected);
    writer->append({updates, {}}, {});
  }

  Update random_update(unsigned erased_percent) {
    const auto number = static_cast<std::int64_t>(random() % 150);
    // Some keys are empty, and some differ only beyond what the base's index holds.
    const Key long_key = std::string(3000, 'k') + std::to_string(number);
    Update update{.collection = static_cast<CollectionIndex>(random() % 3),
                  .key = number == 0 ? "" : (number < 4 ? long_key : integer_key(number))};
    if (random() % 100 < erased_percent) {
      update.kind = Update::Kind::erase;
    } else if (random() % 2 == 0) {
      update.kind = Update::Kind::patch;
      update.values = {{static_cast<FieldIndex>(random() % 3), random() % 4 == 0 ? Value() : Value(number)}};
    } else {
      update.values = {{0, std::to_string(random()) + std::string(random() % 60, 't')}, {2, number}};
    }
    return update;
  }

  Documents load() {
    Documents documents;
    std::size_t puts = 0;
    const auto take_base = [&](const UpdateList& updates) {
      test::replay(updates, documents);
      REQUIRE(documents.size() == (puts += updates.size()));
    };
    const auto place =
        load_column(connection, log, take_base, [&](const Batch& batch) { test::replay(batch.updates, documents); });
    REQUIRE(place->next == writer->next(log.column));
    return documents;
  }

  std::int64_t stored_bytes() {
    return number(
        "select (select sum(length(updates)) from freshet_search.log) + "
        "(select coalesce(sum(length(documents)), 0) from freshet_search.base)");
  }

  std::mt19937 random{1};
  Documents expected;
};

}  // namespace

TEST_CASE_METHOD(History, "base and tail always add up to the updates, and their size follows the data") {
  std::int64_t early_bytes = 0;
  for (int round = 0; round < 30; ++round) {
    for (int i = 0; i < 5; ++i) append(100);
    REQUIRE((load() == expected));
    REQUIRE(compact(connection, kTinyLimits) == 500);
    REQUIRE((load() == expected));
    early_bytes = round == 5 ? stored_bytes() : early_bytes;
  }
  CHECK(stored_bytes() < 2 * early_bytes);
  CHECK(read_log(connection, log, {Sequence{1}, lease->epoch()}).outcome == LogPage::Outcome::trimmed);

  append(8000, 100);
  compact(connection, kTinyLimits);
  CHECK(load().empty());
  CHECK(number("select count(*) from freshet_search.base") == 0);
  take_lease();
  CHECK(writer->next(log.column) == Sequence{23'000});
}

TEST_CASE_METHOD(History, "a fold that breaks off half way loses nothing") {
  append(1000);
  compact(connection, kTinyLimits);
  append(1000);
  const std::int64_t revision = number("select max(revision) from freshet_search.fold");
  connection.script("alter table freshet_search.fold add constraint crash check (revision < " +
                    std::to_string(revision + 4) + ")");
  CHECK_THROWS_AS(compact(connection, kTinyLimits), pg::Error);
  CHECK((load() == expected));
  connection.script("alter table freshet_search.fold drop constraint crash");
  append(100);
  CHECK(compact(connection, kTinyLimits) == 1100);
  CHECK((load() == expected));
}

TEST_CASE_METHOD(History, "two compactions at once disturb neither each other nor appends and loads") {
  std::atomic<std::uint64_t> folded = 0;
  const auto compact_on = [&](const std::stop_token& stop) {
    pg::Connection own = database.connect();
    while (!stop.stop_requested()) folded += compact(own, kTinyLimits);
  };
  const std::jthread first(compact_on);
  const std::jthread second(compact_on);
  for (int round = 0; round < 30 || folded < 3000; ++round) {
    append(200);
    REQUIRE((load() == expected));
  }
}

TEST_CASE_METHOD(History, "the key cursor misses no key while compaction moves them") {
  append(1000);
  compact(connection, kTinyLimits);
  for (CollectionIndex collection = 0; collection < 3; ++collection) {
    append(300);
    const Documents before = expected;
    std::set<Key> listed;
    KeyCursor cursor(generation, collection);
    while (const auto keys = cursor.next(connection)) {
      listed.insert(keys->begin(), keys->end());
      append(100, 0);
      compact(connection, kTinyLimits);
    }
    CHECK(std::ranges::all_of(before, [&](const auto& document) {
      return document.first.first != collection || listed.contains(document.first.second);
    }));
  }
}
