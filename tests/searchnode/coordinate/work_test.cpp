// Work that is paused, resumed elsewhere, and kept within its budget.

#include <unistd.h>

#include <future>
#include <thread>

#include "searchnode/cluster/search_pool.h"
#include "tests/searchnode/coordinate/reference.h"
#include "tests/support/catch.h"

namespace freshet::testing {
namespace {

using execute::Budget;
using execute::Deadline;
using execute::Work;

TEST_CASE("a search that pauses wherever it can, and goes on on another thread, gives the same response") {
  Dice dice(3);
  Rows rows;
  LocalColumns columns(market_collection(), 1);
  columns.apply(churn(rows, dice, 4000, 0, 4000));
  const index::ReadView view = columns.view(Column{});
  execute::Capacity capacity;
  int pauses = 0;
  for (int search = 0; search < 60; ++search) {
    const std::string body = "{" + random_search(dice).json() + "}";
    CAPTURE(body);
    const auto operation = api::start_search(columns.context, market_collection().name, {.body = body});
    while (const ColumnRequestPtr request = operation->next_request()) {
      ColumnResponsePtr response;
      int starts = 0;
      Work work(std::make_shared<Budget>(capacity), [&](Deadline deadline) {
        ++starts;
        response = execute::serve(*request, view, deadline);
      });
      while (!std::async(std::launch::async, [&] { return work.run({}); }).get()) ++pauses;
      REQUIRE(starts == 1);
      REQUIRE(response->replies == execute::serve(*request, view)->replies);
      operation->receive(std::array{response}, {});
    }
  }
  CHECK(pauses > 60);
  CHECK(capacity.memory_bytes == 0);
}

TEST_CASE("merging the columns' answers pauses, and ends when its time is up") {
  LocalColumns columns(market_collection(), 2);
  const FieldIndex seller = *market_collection().find_field("seller");
  std::vector<Update> puts(3000);
  for (std::size_t id = 0; id < puts.size(); ++id) {
    puts[id] = {.key = integer_key(static_cast<std::int64_t>(id)), .values = {{seller, std::to_string(id)}}};
  }
  columns.apply(puts);
  const std::string body = GENERATE(R"({"facets":"seller","facet_limit":10000})", R"({"group_by":"seller"})",
                                    R"-({"aggregates":"count(distinct seller)"})-");
  const auto operation = api::start_search(columns.context, market_collection().name, {.body = body});
  const ColumnRequestPtr request = operation->next_request();
  const std::array responses{execute::serve(*request, columns.view(Column{0})),
                             execute::serve(*request, columns.view(Column{1}))};
  execute::Capacity capacity;
  const auto budget = std::make_shared<Budget>(capacity);
  Work work(budget, [&](Deadline deadline) { operation->receive(responses, deadline); });
  REQUIRE(!work.run({}));
  budget->set_deadline({});
  REQUIRE(work.run({}));
  CHECK(work.failure()->problem() == Problem::timeout);
}

TEST_CASE("paused work is unwound when it is late, cancelled or dropped") {
  execute::Capacity capacity;
  const auto budget = std::make_shared<Budget>(capacity);
  std::optional<Work> work;
  work.emplace(budget, [](Deadline deadline) {
    execute::HeldMemory held(deadline);
    held.grow_to(1 << 20);
    while (true) deadline.check();
  });
  REQUIRE(!work->run({}));
  CHECK(capacity.memory_bytes == 1 << 20);
  const std::string how = GENERATE("late", "cancelled", "dropped");
  if (how == "dropped") {
    work.reset();
  } else {
    how == "late" ? budget->set_deadline({}) : budget->cancel();
    REQUIRE(work->run({}));
    CHECK(work->failure()->problem() == Problem::timeout);
  }
  CHECK(capacity.memory_bytes == 0);
}

TEST_CASE("in the pool, short work overtakes endless work, and a full queue refuses") {
  execute::Capacity capacity;
  http::Loop loop;
  cluster::SearchPool pool(1, 4);
  const auto start = [&](std::chrono::milliseconds length) {
    const auto ended = std::make_shared<std::promise<std::optional<Failure>>>();
    loop.post([&, length, ended] {
      const auto spin = [length](Deadline deadline) {
        for (const TimePoint start = Clock::now(); Clock::now() - start < length;) deadline.check();
      };
      pool.run(loop, std::make_shared<Budget>(capacity), spin,
               [ended](const auto& failure) { ended->set_value(failure); });
    });
    return ended->get_future();
  };
  for (int i = 0; i < 3; ++i) start(std::chrono::hours(1));
  CHECK(!start(std::chrono::milliseconds(30)).get());
  start(std::chrono::hours(1));
  CHECK(start(std::chrono::hours(1)).get()->problem() == Problem::overloaded);
  loop.stop();
  pool.stop();
}

TEST_CASE("in the pool, light work does not wait for bulky work that cannot pause") {
  execute::Capacity capacity;
  http::Loop loop;
  cluster::SearchPool pool(1, 4);
  std::promise<void> bulky_began;
  std::promise<void> light_ended;
  std::promise<bool> was_overtaken;
  loop.post([&] {
    const auto budget = std::make_shared<Budget>(capacity);
    budget->take(8 << 20);
    const auto block = [&](Deadline) {
      bulky_began.set_value();
      was_overtaken.set_value(light_ended.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready);
    };
    pool.run(loop, budget, block, [](const auto&) {});
    bulky_began.get_future().wait();
    const auto leave_the_loop = [loop_thread = gettid()](Deadline deadline) {
      while (gettid() == loop_thread) deadline.check();
    };
    pool.run(loop, std::make_shared<Budget>(capacity), leave_the_loop, [&](const auto&) { light_ended.set_value(); });
  });
  CHECK(was_overtaken.get_future().get());
  loop.stop();
  pool.stop();
}

}  // namespace
}  // namespace freshet::testing
