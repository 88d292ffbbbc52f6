#include "common/runtime/error.h"
#include "searchdb/block.h"
#include "tests/searchdb/fixture.h"
#include "tests/support/catch.h"

using namespace freshet;
using namespace freshet::searchdb;
using namespace std::chrono_literals;
using test::list_of;
using test::SearchDb;
using Outcome = LogPage::Outcome;

TEST_CASE("version 1 of a block stays readable") {
  using namespace std::string_literals;
  const std::string golden = "\1\0\0\0\0\3bid\0\0\0\0"s;
  CHECK(encode_block(list_of({"bid", ""}), 0, 2) == golden);
  CHECK(decode_block(golden) == list_of({"bid", ""}));
  // A zstd frame with one raw block.
  CHECK(decode_block("\1\1\x28\xb5\x2f\xfd\x20\7\x39\0\0\0\0\0\3bid"s) == list_of({"bid"}));
}

TEST_CASE("a damaged or newer block is refused") {
  const std::string large(10'000, 'x');
  for (const std::string& block : {encode_block(list_of({"bid"}), 0, 1), encode_block(list_of({large}), 0, 1)}) {
    CHECK_THROWS_AS(decode_block(block.substr(0, block.size() - 1)), FormatError);
    CHECK_THROWS_AS(decode_block(block.substr(0, 1)), FormatError);
    CHECK_THROWS_WITH(decode_block("\2" + block.substr(1)), ContainsSubstring("upgrade Freshet"));
  }
}

TEST_CASE_METHOD(SearchDb, "each column has its own gapless sequence, which the next feeder continues") {
  writer->append({list_of({"a", "b"}), list_of({"x"})}, {}, 5, "scan cursor");
  writer->append({list_of({"c"}), {}}, {}, 6);
  take_lease();
  CHECK(writer->progress() == 6);
  CHECK(writer->state() == "scan cursor");
  const Logged logged = writer->append({list_of({"d"}), list_of({"y"})}, {});
  CHECK(logged.batches[0].first == Sequence{3});
  CHECK(logged.batches[1].first == Sequence{1});

  const LogPage page = read_log(connection, log, {Sequence{2}});
  REQUIRE(page.batches.size() == 2);
  CHECK(page.batches[0].updates == list_of({"c"}));
  CHECK(page.head == Sequence{4});
  CHECK(page.lease.epoch == lease->epoch());
  CHECK(page.lease.repair_address == "127.0.0.1:9");

  writer->append({}, {}, 7);
  take_lease();
  CHECK(writer->progress() == 7);
}

TEST_CASE_METHOD(SearchDb, "a stored watermark holds at each column's own end") {
  const Logged logged = writer->append({list_of({"a", "b"}), list_of({"x"})}, Watermark{Snapshot::parse("5:9:7")});
  const LogPage page = read_log(connection, {generation.id, Column{1}}, {});
  REQUIRE(page.watermark);
  CHECK(page.watermark->snapshot.to_string() == "5:9:7");
  CHECK(page.watermark->next == Sequence{1});
  CHECK(page.stamp == logged.stamp);
}

TEST_CASE_METHOD(SearchDb, "a large append is read back in pages") {
  UpdateList updates;
  for (int i = 0; i < 40; ++i) updates.push_back(std::string(300'000, static_cast<char>(i)));
  writer->append({updates, {}}, {});
  UpdateList read;
  int pages = 0;
  for (; read.size() < updates.size(); ++pages) {
    const LogPage page = read_log(connection, log, {Sequence{read.size()}});
    REQUIRE_FALSE(page.batches.empty());
    for (const Batch& batch : page.batches) {
      for (std::size_t i = 0; i < batch.updates.size(); ++i) read.push_back(batch.updates[i]);
    }
  }
  CHECK((read == updates));
  CHECK(pages > 1);
}

TEST_CASE_METHOD(SearchDb, "a reader notices a log that was rewound, even once it has grown again") {
  writer->append({list_of({"a"}), {}}, {});
  writer->append({list_of({"b"}), {}}, {});
  const Epoch before = lease->epoch();
  connection.exec("delete from freshet_search.log where first = 1");
  CHECK(read_log(connection, log, {Sequence{2}, before}).outcome == Outcome::diverged);
  take_lease();
  writer->append({list_of({"other", "more"}), {}}, {});
  CHECK(read_log(connection, log, {Sequence{2}, before}).outcome == Outcome::diverged);
  CHECK(read_log(connection, log, {Sequence{1}, before}).outcome == Outcome::read);
  CHECK(read_log(connection, log, {Sequence{2}, lease->epoch()}).outcome == Outcome::read);
}

TEST_CASE_METHOD(SearchDb, "a deposed feeder can neither append nor vouch for anything") {
  pg::Connection other = database.connect();
  const LeaseRequest request{database.url(), "b", "", kLongLease};
  CHECK_FALSE(Lease::try_acquire(other, request));
  std::unique_ptr<Lease> successor;
  while (!successor) {
    expire_lease();
    successor = Lease::try_acquire(other, request);
  }
  CHECK(successor->epoch() > lease->epoch());
  CHECK_THROWS_AS(writer->append({}, Watermark{}), Deposed);
  CHECK_THROWS_AS(writer->append({list_of({"late"}), {}}, {}), Deposed);
  const LogPage page = read_log(connection, log, {});
  CHECK(page.head == Sequence{0});
  CHECK_FALSE(page.watermark);
}

TEST_CASE_METHOD(SearchDb, "a holder that froze in the middle of an append cannot block the takeover") {
  connection.script("begin");
  writer->append({list_of({"never committed"}), {}}, {});
  pg::Connection other = database.connect();
  std::unique_ptr<Lease> successor;
  for (int tries = 0; tries < 100 && !successor; ++tries) {
    other.exec("update freshet_search.lease set expires_at = '-infinity'");
    successor = Lease::try_acquire(other, {database.url(), "b", "", kLongLease});
  }
  REQUIRE(successor);
  CHECK_THROWS_AS(connection.script("commit"), pg::Error);
  CHECK(read_log(other, log, {}).head == Sequence{0});
}

TEST_CASE_METHOD(SearchDb, "a feeder that stops hands the lease over at once") {
  CHECK(read_lease(connection).held);
  lease.reset();
  CHECK_FALSE(read_lease(connection).held);
}
