// Looking live searches up gives what testing every one of them gives, and that misses no change.

#include <set>

#include "searchnode/live/fair_queue.h"
#include "searchnode/live/watch_list.h"
#include "tests/searchnode/coordinate/reference.h"
#include "tests/support/catch.h"
#include "tests/support/local_columns.h"

namespace freshet::testing {
namespace {

/// One column, with searches that are run again whenever they are found touched.
class Followed {
 public:
  struct Request {
    ColumnRequestPtr request;
    ColumnRequestPtr noted;  ///< with its hits
    ColumnResponsePtr response;
    Sequence since{};
    bool drifted = false;
  };

  Followed(Dice& dice, int documents) : dice_(dice) {
    index_ = std::make_shared<index::ColumnIndex>(
        context_.catalog->generation(), Column{},
        index::IndexOptions{.background = false, .max_segment_documents = 150, .min_ordered_documents = 16});
    apply(churn(rows, dice, documents, 0, documents));
    cut();
  }

  void apply(const std::vector<Update>& updates) {
    UpdateCodec codec;
    UpdateList list;
    for (const Update& update : updates) list.push_back(codec.encode(update));
    index_->apply({Column{}, index_->next(), std::move(list)});
    if (dice_.one_in(10)) index_->settle();
  }

  live::RecentChanges cut() { return log_.cut(index_, {}); }

  void follow(const std::string& body, const std::string& scope = "") {
    parse::RequestContext context = context_;
    if (!scope.empty()) context.scope = std::make_shared<parse::Scope>(parse::Scope{.filters = {scope}});
    const auto operation = api::start_search(context, market_collection().name, {.body = body});
    while (const ColumnRequestPtr request = operation->next_request()) {
      watch(request);
      operation->receive(std::array{serve(*request)}, {});
    }
  }

  void watch(const ColumnRequestPtr& request) {
    const ColumnResponsePtr response = serve(*request);
    const Request& added =
        requests[++last_id_] = {request, with_last_hits(*request, *response), response, index_->next()};
    list.add(last_id_, added.noted, added.since);
  }

  ColumnResponsePtr serve(const ColumnRequest& request) const {
    const ColumnResponsePtr response = execute::serve(request, index_->read());
    for (TaskResult& reply : response->replies) reply.result.next = {};
    return response;
  }

  Rows rows;
  live::WatchList list;
  std::map<live::WatchId, Request> requests;

 private:
  Dice& dice_;
  parse::RequestContext context_{
      std::make_shared<parse::Catalog>(Generation{GenerationId{1}, 1, {{market_collection()}}})};
  std::shared_ptr<index::ColumnIndex> index_;
  live::ChangeLog log_;
  live::WatchId last_id_ = 0;
};

TEST_CASE("a watch list names exactly the requests that the plain test names, and all whose responses changed") {
  const int seed = GENERATE(range(1, 7));
  Dice dice(seed);
  Followed followed(dice, 200);
  for (int search = 0; search < 60; ++search) {
    followed.follow("{" + random_search(dice).json() + "}", dice.one_in(4) ? "bids > 1" : "");
    followed.follow(R"({"filter":"_id = )" + std::to_string(dice.below(200)) + "\"}");
  }
  for (int round = 0; round < 30; ++round) {
    CAPTURE(seed, round);
    // A request may be older or newer than the changes that are cut next.
    for (int batch = dice.below(3); batch >= 0; --batch) {
      followed.apply(churn(followed.rows, dice, 1 + dice.below(2), 0, 200));
      if (dice.one_in(3)) followed.follow("{" + random_search(dice).json() + "}");
      if (dice.one_in(2)) followed.cut();
    }
    const live::RecentChanges changes = followed.cut();
    const live::Verdicts verdicts = followed.list.advance(changes);
    std::set<live::WatchId> named(verdicts.touched.begin(), verdicts.touched.end());
    named.insert(verdicts.drifted.begin(), verdicts.drifted.end());
    for (auto& [id, watched] : followed.requests) {
      if (watched.drifted) continue;
      const bool changed = followed.serve(*watched.request)->replies != watched.response->replies;
      const bool in_doubt = std::ranges::any_of(changes.steps, [&](const auto& step) {
        return step.next > watched.since && (live::changes_forms(*step.changes, *watched.noted) ||
                                             live::hides_state_from(*step.changes, *watched.noted, watched.since));
      });
      REQUIRE(named.contains(id) == (changes.touch(*watched.noted, watched.since) || in_doubt));
      REQUIRE((named.contains(id) || !changed));
      watched.since = changes.next;
      watched.drifted = named.contains(id) && dice.one_in(4);
    }
    for (const live::WatchId id : named) {
      if (followed.requests.at(id).drifted) continue;
      followed.list.remove(id);
      followed.watch(followed.requests.extract(id).mapped().request);
    }
  }
}

TEST_CASE("an update is tested only against the searches that name its words or values") {
  Dice dice(1);
  Followed followed(dice, 50);
  for (int n = 1000; n < 1300; ++n) {
    followed.apply({{.key = integer_key(n), .values = {{0, "lamp " + std::to_string(n)}}}});
  }
  followed.cut();
  for (int n = 1000; n < 1300; ++n) {
    const std::string number = std::to_string(n);
    followed.follow(R"({"q":"lamp )" + number + "\"}");
    followed.follow(R"({"filter":"price > 0 AND _id = )" + number + "\"}");
    followed.follow(fmt::format(R"({{"filter":"seller = '{0}' OR bids = {0}"}})", number));
    followed.follow(R"({"filter":"bids BETWEEN )" + number + " AND 2000\"}");
  }
  followed.list.advance(followed.cut());
  const std::uint64_t before = followed.list.tests();

  const FieldIndex price = *market_collection().find_field("price");
  followed.apply({{.kind = Update::Kind::patch, .key = integer_key(1007), .values = {{price, std::int64_t{5}}}}});
  CHECK(followed.list.advance(followed.cut()).touched.size() == 2);
  CHECK(followed.list.tests() - before == 2);
}

TEST_CASE("a bid is tested only against the searches that show its document, or that its price can change") {
  Dice dice(1);
  Followed followed(dice, 0);
  const FieldIndex price = *market_collection().find_field("price");
  for (int n = 1; n <= 5; ++n) followed.apply({{.key = integer_key(n), .values = {{0, "lamp"}}}});
  followed.cut();
  const auto tests_for_bid_on = [&](int id) {
    followed.list.advance(followed.cut());
    const std::uint64_t before = followed.list.tests();
    followed.apply({{.kind = Update::Kind::patch, .key = integer_key(id), .values = {{price, std::int64_t{10 - id}}}}});
    followed.list.advance(followed.cut());
    return followed.list.tests() - before;
  };
  followed.follow(R"({"q":"lamp","limit":2,"facets":"seller"})", "seller IS NULL");
  CHECK(tests_for_bid_on(4) == 0);
  CHECK(tests_for_bid_on(2) == 1);
  const std::string reads_price =
      GENERATE(R"("sort":"price:asc")", R"("filter":"NOT price = 7")", R"("boost":"1 + price")",
               R"-("facets":"price(5)")-", R"-("aggregates":"max(price)")-", R"("group_by":"price")");
  followed.follow(R"({"q":"lamp","limit":1,)" + reads_price + "}");
  CHECK(tests_for_bid_on(5) == 1);
}

TEST_CASE("a search is not tested for a bid that stays outside its range of prices, or below its last hit") {
  Dice dice(1);
  Followed followed(dice, 0);
  const FieldIndex price = *market_collection().find_field("price");
  for (std::int64_t n = 1; n <= 20; ++n) {
    const bool is_lamp = n <= 5;
    followed.apply(
        {{.key = integer_key(n), .values = {{0, is_lamp ? "lamp" : "rug"}, {price, is_lamp ? 100 * n : 350}}}});
  }
  followed.cut();
  followed.follow(GENERATE(R"({"q":"lamp","sort":"price:asc","limit":2})", R"({"q":"lamp","filter":"price < 4"})",
                           R"({"filter":"price <= 3"})"));
  followed.list.advance(followed.cut());
  const auto bid = [&](std::int64_t cents) {
    followed.apply({{.kind = Update::Kind::patch, .key = integer_key(5), .values = {{price, cents}}}});
    return followed.list.advance(followed.cut());
  };
  const std::uint64_t before = followed.list.tests();
  bid(900);
  CHECK(followed.list.tests() == before);
  CHECK(bid(250).touched.size() == 1);
}

TEST_CASE("a facet of ranges is run again only for a bid that crosses a bound") {
  Dice dice(1);
  Followed followed(dice, 0);
  const FieldIndex price = *market_collection().find_field("price");
  followed.apply({{.key = integer_key(1), .values = {{price, std::int64_t{100}}}}});
  followed.cut();
  followed.follow(R"-({"limit":0,"facets":"price(5)"})-");
  for (const std::int64_t cents : {499, 500}) {
    followed.apply({{.kind = Update::Kind::patch, .key = integer_key(1), .values = {{price, cents}}}});
    CHECK(followed.list.advance(followed.cut()).empty() == (cents < 500));
  }
}

TEST_CASE("a search that saw a document between two updates is run again, though they undo each other") {
  Dice dice(1);
  Followed followed(dice, 0);
  const FieldIndex price = *market_collection().find_field("price");
  const auto set_price = [&](std::int64_t cents) {
    followed.apply({{.kind = Update::Kind::patch, .key = integer_key(1), .values = {{price, cents}}}});
  };
  followed.apply({{.key = integer_key(1), .values = {{0, "lamp"}, {price, std::int64_t{500}}}}});
  followed.cut();
  set_price(900);
  followed.follow(GENERATE(R"({"filter":"price < 7"})", R"({"filter":"price > 7"})"));
  set_price(500);
  CHECK(followed.list.advance(followed.cut()).touched.size() == 1);
}

TEST_CASE("so is one that counted a document which came and went between two cuts") {
  Dice dice(1);
  Followed followed(dice, 0);
  const live::RecentChanges of_a_slower_replica = followed.cut();
  followed.follow(R"({"limit":0})");
  followed.apply({{.key = integer_key(1), .values = {{0, "lamp"}}}});
  followed.follow(R"({"limit":0})");
  followed.apply({{.kind = Update::Kind::erase, .key = integer_key(1)}});
  followed.follow(R"({"limit":0})");
  if (GENERATE(false, true)) CHECK(followed.list.advance(of_a_slower_replica).empty());
  CHECK(followed.list.advance(followed.cut()).drifted == std::vector<live::WatchId>{2});
}

TEST_CASE("a run of bids on one document leaves the searches alone that neither show it nor read its price") {
  Dice dice(1);
  Followed followed(dice, 0);
  const FieldIndex price = *market_collection().find_field("price");
  for (int n = 1; n <= 5; ++n) followed.apply({{.key = integer_key(n), .values = {{0, "lamp"}}}});
  followed.cut();
  for (std::int64_t cents = 1; cents <= 3; ++cents) {
    followed.apply({{.kind = Update::Kind::patch, .key = integer_key(5), .values = {{price, cents}}}});
    followed.follow(R"({"q":"lamp","limit":1})");
  }
  CHECK(followed.list.advance(followed.cut()).empty());
}

TEST_CASE("a search by meaning reads the field by which its neighbours count once") {
  const FieldIndex seller = *market_collection().find_field("seller");
  Task task{.nearest = NearestRequest{}};
  CHECK(live::fields_read(task, market_collection()) == index::kWholeDocument);
  task.nearest->distinct = {seller};
  CHECK(live::fields_read(task, market_collection()) == (index::kWholeDocument | index::mask_of(seller)));
}

TEST_CASE("a word's first form is urgent even for a search whose statistics had drifted") {
  Dice dice(1);
  Followed followed(dice, 50);
  followed.follow(R"({"q":"gramophone","typos":"off"})");
  followed.apply({{.key = integer_key(900), .values = {{0, "lamp"}}}});
  live::Verdicts verdicts = followed.list.advance(followed.cut());
  CHECK((verdicts.touched.empty() && !verdicts.drifted.empty()));
  followed.apply({{.key = integer_key(901), .values = {{0, "old gramophones"}}}});
  CHECK(!followed.list.advance(followed.cut()).touched.empty());
}

TEST_CASE("so is the first document in which the halves of a word meet") {
  Dice dice(1);
  Followed followed(dice, 50);
  followed.follow(R"({"q":"raincoat","typos":"off"})");
  followed.apply({{.key = integer_key(900), .values = {{0, "coats for rain"}}}});
  CHECK(followed.list.advance(followed.cut()).touched.empty());
  followed.apply({{.key = integer_key(901), .values = {{0, "rain coats"}}}});
  CHECK(!followed.list.advance(followed.cut()).touched.empty());
}

TEST_CASE("a search that is seldom due overtakes those that always are, which take turns") {
  live::FairQueue<int> queue;
  for (int busy = 0; busy < 10; ++busy) queue.push(busy, {});
  for (int turn = 0; turn < 35; ++turn) {
    const int busy = queue.pop();
    REQUIRE(busy == turn % 10);
    queue.push(busy, queue.now() + std::chrono::microseconds(100 + busy));
  }
  queue.push(99, {});
  CHECK(queue.pop() == 99);
}

TEST_CASE("a request that is older than the changes that are kept counts as touched") {
  Dice dice(1);
  Followed followed(dice, 50);
  followed.follow(R"({"filter":"_id = 999"})");
  live::RecentChanges changes = followed.cut();
  changes.from = changes.next = changes.next + 1;
  CHECK(followed.list.advance(changes).touched.size() == 1);
}

}  // namespace
}  // namespace freshet::testing
