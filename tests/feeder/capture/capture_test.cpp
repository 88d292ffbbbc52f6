#include <map>
#include <random>
#include <set>

#include "common/runtime/error.h"
#include "feeder/capture/feed/change_cache.h"
#include "feeder/capture/feed/chunk_size.h"
#include "feeder/capture/outbox/outbox.h"
#include "feeder/capture/outbox/recent_writers.h"
#include "feeder/capture/source/definition.h"
#include "feeder/capture/state/pairing.h"
#include "tests/support/catch.h"
#include "tests/support/database.h"

namespace freshet::capture {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;

Value random_value(std::mt19937& random) {
  const std::vector<Value> choices{{},
                                   std::int64_t{0},
                                   std::int64_t{1},
                                   ""s,
                                   "ab"s,
                                   std::vector<std::string>{},
                                   std::vector<std::string>{"a", "b"},
                                   std::vector<std::string>{"", "ab"}};
  return choices[random() % choices.size()];
}

/// Writers that note numbered keys in an outbox, and commit when they are told to.
class Writers {
 public:
  Writers(const test::Database& database, std::size_t count) : open_(count) {
    for (std::size_t i = 0; i < count; ++i) connections_.push_back(database.connect());
  }

  void write(std::size_t writer, int rows) {
    if (!connections_[writer].in_transaction()) connections_[writer].exec("begin");
    connections_[writer].exec(
        "insert into freshet.outbox (tap, keys) select n % 2, array[n::text] from generate_series($1::int, $2) n",
        {next_, next_ + rows - 1});
    while (rows-- > 0) open_[writer].insert(std::to_string(next_++));
  }

  void end(std::size_t writer, bool commit) {
    connections_[writer].exec(commit ? "commit" : "rollback");
    if (commit) committed.merge(open_[writer]);
    open_[writer].clear();
  }

  std::multiset<std::string> committed;

 private:
  std::vector<pg::Connection> connections_;
  std::vector<std::multiset<std::string>> open_;
  int next_ = 0;
};

}  // namespace

TEST_CASE("the change cache's updates rebuild every document, however much it forgets") {
  std::mt19937 random(1);
  CacheBudget budget{0};
  ChangeCache cache(3, budget);
  std::map<Key, std::vector<Value>> log;
  std::map<Update::Kind, int> kinds;
  for (int step = 0; step < 20'000; ++step) {
    const Key key = integer_key(random() % 2000);
    if (random() % 10 == 0) {
      cache.forget(key);
      log.erase(key);
      continue;
    }
    std::vector<Value> values = log.contains(key) ? log[key] : std::vector<Value>(3);
    values[random() % 3] = random_value(random);
    Document document{key, Document::State::present, values};
    Update update;
    if (cache.diff(document, random() % 2 == 0 ? ChangeCache::Evict::yes : ChangeCache::Evict::no, update)) {
      ++kinds[update.kind];
      if (update.kind == Update::Kind::put) log[key] = std::vector<Value>(3);
      if (update.kind == Update::Kind::patch) REQUIRE(update.values.size() == 1);
      for (const FieldValue& value : update.values) log.at(key)[value.field] = value.value;
    }
    REQUIRE((log.at(key) == values));
  }
  CHECK(kinds[Update::Kind::patch] > 5000);
  CHECK(kinds[Update::Kind::put] > 5000);
}

TEST_CASE("chunks grow while they are quick and small, and shrink for large documents") {
  ChunkSize size;
  for (int i = 0; i < 20; ++i) size.observe(size.rows(), size.rows() * 100, 1ms);
  CHECK(size.rows() == 10'000);
  size.observe(size.rows(), size.rows() * 100, 50ms);
  CHECK(size.rows() == 2000);
  size.observe(2, 2 << 20, 1ms);
  CHECK(size.rows() == 4);
  size.observe(1, 15 << 20, 1ms);
  CHECK(size.rows() == 1);
}

TEST_CASE("the outbox hands out each committed row once, and purges only those") {
  const test::Database database;
  pg::Connection admin = database.connect();
  admin.script("create schema freshet;" + std::string(schema_migrations().front()));
  pg::Connection polling = connect_for_polling(database.url(), {});
  Outbox outbox(polling);
  constexpr std::size_t kWriters = 5;
  Writers writers(database, kWriters);
  std::multiset<std::string> seen;
  std::multiset<std::string> due;  // committed before the current poll began
  int large = 0;
  const auto read_page = [&] {
    if (outbox.caught_up()) due = writers.committed;
    for (const OutboxEntry& entry : outbox.poll()) {
      if (!entry.rest_after) {
        seen.emplace(*entry.parts.at(0));
        continue;
      }
      ++large;
      OutboxRest rest{entry.xid, entry.watch, *entry.rest_after};
      for (auto page = outbox.read_rest(rest); !page.empty(); page = outbox.read_rest(rest)) {
        for (const OutboxEntry& later : page) seen.emplace(*later.parts.at(0));
      }
    }
    if (outbox.caught_up()) REQUIRE((seen == due));
  };

  std::mt19937 random(2);
  for (int step = 0; step < 600; ++step) {
    const std::size_t writer = random() % kWriters;
    const auto choice = random() % 10;
    if (choice < 4) {
      writers.write(writer, random() % 15 == 0
                                ? 1000 * (1 + static_cast<int>(random() % 2)) + static_cast<int>(random() % 3) - 1
                                : 1);
    } else if (choice < 7) {
      writers.end(writer, random() % 5 != 0);
    } else if (choice < 9) {
      read_page();
    } else if (outbox.caught_up()) {
      while (!outbox.purge(outbox.position())) {
      }
      REQUIRE(admin.exec("select count(*) from freshet.outbox")[0].integer(0) ==
              std::ssize(writers.committed) - std::ssize(seen));
    }
  }
  CHECK(seen.size() > 5000);
  CHECK(large > 2);
}

TEST_CASE("recent writers are those that were added, as far back as they are kept") {
  std::mt19937 random(3);
  RecentWriters writers;
  std::set<std::uint64_t> added;
  std::uint64_t newest = 0;
  for (std::uint64_t clock = 1ULL << 33; added.size() < 3000; clock += random() % 500 == 0 ? 30'000 : random() % 20) {
    const std::uint64_t xid = clock - random() % 100;
    writers.add(Xid{xid});
    added.insert(xid);
    newest = std::max(newest, xid);
    const std::uint64_t oldest = newest - random() % 16'000;
    const Xid excepted{*added.lower_bound(oldest)};
    const XidBitmap bitmap = writers.since(Xid{oldest}, {&excepted, 1});
    REQUIRE(bitmap.bits.size() <= 2048);
    REQUIRE_FALSE(bitmap.contains(excepted));
    for (const std::uint64_t probe : {xid, oldest, oldest + random() % 16'100}) {
      if (probe >= oldest && Xid{probe} != excepted) REQUIRE(bitmap.contains(Xid{probe}) == added.contains(probe));
    }
  }
}

TEST_CASE("version 1 of a definition, and the ids of watches, stay as they are stored") {
  const Watch watch{"t", {"k"}, {"c"}, "a"};
  const Definition definition{
      2, {{{"n", {KeyType::integer}, {{"f", FieldType::keyword}}}}}, {{"", "q", {"k"}, {watch}, {{"c"}}}}};
  const std::string stored = "CAEQAhoYChYKAW4SAQAaDgoBZhABGQAAAAAAAPA/IhkKAXESAWsaDAoBdBIBaxoBYyIBYSIDCgFj";
  CHECK(base64(encode_definition(definition)) == stored);
  std::string bytes = *decode_base64(stored);
  CHECK(encode_definition(decode_definition(bytes)) == bytes);
  CHECK(raw(watch_id(watch)) == 0x76bb528d3fa14b61);
  CHECK(raw(repair_watch_id("n")) == 0x7fea6438c6dafb9c);

  CHECK_THROWS_AS(decode_definition(bytes.substr(0, bytes.size() - 1)), FormatError);
  bytes[1] = 3;
  CHECK_THROWS_WITH(decode_definition(bytes), ContainsSubstring("upgrade Freshet"));
}

TEST_CASE("a definition that relies on derived rules or on rescan has version 2") {
  const std::vector<Watch> watches = GENERATE(std::vector<Watch>{}, std::vector<Watch>{{.table = "t", .rescan = true}});
  const std::string bytes = encode_definition(
      {1, {{{"n", {KeyType::integer}, {{"f", FieldType::keyword}}}}}, {{"", "q", {"k"}, watches, {{"c"}}}}});
  CHECK(bytes[1] == 2);
  CHECK(decode_definition(bytes).sources.at(0).watches == watches);
}

}  // namespace freshet::capture
