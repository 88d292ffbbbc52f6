#include "searchdb/compactor.h"
#include "searchdb/membership.h"
#include "tests/searchdb/fixture.h"
#include "tests/support/catch.h"

using namespace freshet;
using namespace freshet::searchdb;
using test::SearchDb;

TEST_CASE("the schema is made once, by a role that is no superuser, and removed without a trace") {
  const test::Database database;
  pg::Connection connection = database.connect();
  connection.script("grant create on database " + connection.exec("select current_database()")[0].text(0) +
                    " to owner; set role owner");
  CHECK_FALSE(read_identity(connection));
  CHECK(pending_migrations(connection).size() == kSchemaVersion);
  migrate(connection);
  const std::optional<Identity> identity = read_identity(connection);
  REQUIRE(identity);
  CHECK(identity->secret.size() == 32);
  migrate(connection);
  CHECK((read_identity(connection) == identity));
  CHECK(pending_migrations(connection).empty());

  connection.exec("update freshet_search.cluster set version = version + 1");
  CHECK_THROWS_WITH(read_identity(connection), ContainsSubstring("upgrade Freshet"));
  connection.script(uninstall_script());
  CHECK(connection.exec("select from pg_namespace where nspname = 'freshet_search'").empty());
  migrate(connection);
  CHECK((read_identity(connection)->secret != identity->secret));
}

TEST_CASE_METHOD(SearchDb, "a building generation becomes current only when scanned and served") {
  const Generation next{GenerationId{8}, 2, {}};
  REQUIRE(add_generation(connection, next, "queries") == GenerationState::building);
  CHECK(live_generations(connection).at(1).definition == "queries");
  CHECK(promotion_obstacle(connection, next.id) == "the feeder is still scanning");
  mark_scanned(connection, next.id);
  announce(connection, {.id = "a", .column = Column{0}, .ready = {generation.id}});
  CHECK(promotion_obstacle(connection, next.id) == "node a is still loading column 0");
  announce(connection, {.id = "a", .column = Column{0}, .ready = {generation.id, next.id}});
  CHECK(promotion_obstacle(connection, next.id) == "column 1 has no ready node");
  announce(connection, {.id = "b", .address = "b:1", .column = Column{1}, .ready = {next.id}});
  CHECK_FALSE(promotion_obstacle(connection, next.id));

  REQUIRE(promote(connection, next.id));
  CHECK_FALSE(promote(connection, next.id));
  const std::vector<StoredGeneration> live = live_generations(connection);
  REQUIRE(live.size() == 1);
  CHECK(live[0].generation.id == next.id);
  CHECK(live[0].state == GenerationState::current);
}

TEST_CASE_METHOD(SearchDb, "a retired generation outlasts the nodes' use of it, and is then removed") {
  retire(connection, generation.id);
  writer->append({test::list_of({"late"}), {}}, {});
  connection.exec("update freshet_search.generation set changed_at = now() + interval '1 hour'");
  compact(connection);
  CHECK(read_log(connection, log, {}).batches.size() == 1);
  connection.exec("update freshet_search.generation set changed_at = now() - interval '1 hour'");
  compact(connection);
  CHECK(read_log(connection, log, {}).outcome == LogPage::Outcome::retired);
  CHECK(number("select (select count(*) from freshet_search.log) + (select count(*) from freshet_search.fold)") == 0);
}

TEST_CASE_METHOD(SearchDb, "members are listed until they withdraw, and count as dead once silent") {
  announce(connection, {.role = Role::worker, .id = "w", .status = R"({"jobs":[]})"});
  announce(connection, {.id = "n", .address = "127.0.0.1:7480", .column = Column{3}, .ready = {generation.id}});
  connection.exec("update freshet_search.member set seen_at = now() - interval '1 minute' where id = 'w'");
  const std::vector<Member> members = list_members(connection);
  REQUIRE(members.size() == 2);
  CHECK(members[0].column == Column{3});
  CHECK(members[0].ready == std::vector{generation.id});
  CHECK(members[1].status == R"({"jobs":[]})");
  CHECK_FALSE(members[1].alive());
  withdraw(connection, Role::worker, "w");
  CHECK(list_members(connection).size() == 1);
}
