#include "common/pg/connection.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <array>
#include <utility>

#include "common/pg/sql_text.h"
#include "common/runtime/descriptor.h"
#include "common/runtime/error.h"
#include "tests/support/catch.h"
#include "tests/support/database.h"

namespace freshet::pg {
namespace {

using namespace std::chrono_literals;

Error error_from(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("the call succeeded");
}

}  // namespace

TEST_CASE("a connection") {
  const test::Database database;
  Connection connection = database.connect();
  connection.script("create table t (i int primary key)");
  const auto rows = [&] { return connection.exec("select count(*) from t")[0].integer(0); };

  SECTION("gives the same values in text and in binary") {
    for (const Format format : {Format::text, Format::binary}) {
      const Result result = connection.exec_prepared("select $1::int2, $2::float8, $3::bool, $4::text",
                                                     {-2, "0.1", true, std::nullopt}, format);
      CHECK(result[0].integer(0) == -2);
      CHECK(result[0].real(1) == 0.1);
      CHECK(result[0].boolean(2));
      CHECK(result[0].is_null(3));
    }
  }
  SECTION("keeps quoted text as text") {
    const std::string text = R"(a'b"c\d{{x}}, NULL)";
    ArrayText array;
    array.add(text);
    const Result result = connection.exec(fill("select {{x}} as {{name}}, ($1::text[])[1]",
                                               {{"x", quote_literal(text)}, {"name", quote_identifier(text)}}),
                                          {array.str()});
    CHECK(result.column_name(0) == text);
    CHECK(result[0].view(0) == text);
    CHECK(result[0].view(1) == text);
  }
  SECTION("undoes a pipeline that fails, and goes on") {
    const std::array<Query, 3> queries{{{"insert into t values (1)"}, {"insert into t values (1)"}, {"select 1"}}};
    CHECK(error_from([&] { connection.pipeline(queries); }).sqlstate() == "23505");
    CHECK(rows() == 0);
  }
  SECTION("sends and reads a pipeline that is larger than the socket's buffers") {
    const std::vector<Query> queries(20, {"select $1::text", {std::string(1 << 20, 'x')}});
    CHECK(connection.pipeline(queries).at(19)[0].view(0).size() == 1 << 20);
  }
  SECTION("describes a statement without running it") {
    CHECK(connection.describe("insert into t values (1) returning i").column_name(0) == "i");
    CHECK(error_from([&] { connection.describe("select nothing"); }).sqlstate() == "42703");
    CHECK(rows() == 0);
  }
  SECTION("copies in, all or nothing") {
    const auto copy = [&](std::string_view data) {
      connection.copy_in("copy t from stdin", [&] { return std::exchange(data, {}); });
    };
    CHECK_THAT(error_from([&] { copy("1\nx\n"); }).context(), ContainsSubstring("line 2"));
    CHECK_THROWS_AS(connection.copy_in("copy t from stdin", []() -> std::string_view { throw UsageError("no"); }),
                    UsageError);
    copy("1\n2\n");
    CHECK(connection.exec("select string_agg(t::text, '') from t")[0].view(0) == "(1)(2)");
  }
  SECTION("does not pass off a failed transaction as committed") {
    Transaction transaction(connection);
    CHECK_FALSE(error_from([&] { connection.exec("select 1 / 0"); }).connection_lost());
    CHECK_THROWS_AS(transaction.commit(), Error);
  }
  SECTION("reports its loss") {
    const std::array<Query, 1> suicide{{{"select pg_terminate_backend(pg_backend_pid())"}}};
    CHECK(error_from([&] { connection.pipeline(suicide); }).connection_lost());
    CHECK(error_from([&] { rows(); }).connection_lost());
  }
  SECTION("gives up on a silent server") {
    connection.set_timeout(10ms);
    CHECK_THROWS_WITH(connection.exec("select pg_sleep(600)"), ContainsSubstring("did not answer"));
  }
  SECTION("stops waiting when told to") {
    std::stop_source source;
    Connection stoppable(database.url(), {.stop = source.get_token()});
    source.request_stop();
    CHECK_THROWS_WITH(stoppable.exec("select pg_sleep(600)"), ContainsSubstring("stopped"));
  }
}

TEST_CASE("a host that stays silent has its own timeout, and the next is tried") {
  // Nothing accepts on this socket, so a client connects and then hears nothing.
  const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0), "socket");
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  REQUIRE(bind(listener.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
  REQUIRE(listen(listener.get(), 8) == 0);
  REQUIRE(getsockname(listener.get(), reinterpret_cast<sockaddr*>(&address), &size) == 0);
  const test::Database database;
  const Result live =
      database.connect().exec("select current_setting('unix_socket_directories'), current_setting('port')");
  const std::string url = fmt::format("{} host=127.0.0.1,{} port={},{}", database.url(), live[0].view(0),
                                      ntohs(address.sin_port), live[0].view(1));

  CHECK(Connection(url + " connect_timeout=2").exec("select 1")[0].integer(0) == 1);

  std::stop_source source;
  source.request_stop();
  CHECK_THROWS_WITH(Connection(url + " connect_timeout=600", {.stop = source.get_token()}),
                    ContainsSubstring("stopped"));
}

TEST_CASE("a malformed URL is refused without being repeated") {
  CHECK_THROWS_WITH(Connection("postgresql://me:hunter%zz@127.0.0.1/shop"),
                    ContainsSubstring("malformed") && !ContainsSubstring("hunter"));
}

}  // namespace freshet::pg
