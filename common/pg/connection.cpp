#include "common/pg/connection.h"

#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>

#include <array>
#include <future>
#include <thread>

#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet::pg {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kStopCheck = 50ms;

std::string one_line(std::string text) {
  while (text.ends_with('\n')) text.pop_back();
  for (std::size_t at = 0; (at = text.find('\n')) != std::string::npos;) {
    text.replace(at, text.find_first_not_of("\n\t", at) - at, " ");
  }
  return text;
}

/// libpq's complaint about a string would quote it, password and all.
void require_well_formed(const std::string& url) {
  if (url.find('=') == std::string::npos && url.find("://") == std::string::npos) return;
  PQconninfoOption* options = PQconninfoParse(url.c_str(), nullptr);
  PQconninfoFree(options);
  if (options == nullptr) {
    throw UsageError(
        "a database URL is malformed; write it like postgresql://user:password@host:5432/name, with special characters "
        "percent-encoded");
  }
}

PGconn* connect_blocking(const std::string& url, const std::string& application) {
  // The URL, which is expanded in the place of `dbname`, overrides what stands before it.
  const std::array<const char*, 8> names{
      "connect_timeout",           "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "fallback_application_name", "dbname",          "client_encoding",     nullptr};
  const std::array<const char*, 8> values{"10", "5", "2", "10000", application.c_str(), url.c_str(), "UTF8"};
  return PQconnectdbParams(names.data(), values.data(), 1);
}

bool failed(const Result& result) {
  return PQresultStatus(result.native()) == PGRES_FATAL_ERROR;
}

}  // namespace

Param Param::binary(std::string bytes) {
  Param param(std::move(bytes));
  param.is_binary = true;
  return param;
}

void Connection::Finish::operator()(pg_conn* connection) const {
  PQfinish(connection);
}

Connection::Connection(const std::string& url, ConnectOptions options) : options_(std::move(options)) {
  require_well_formed(url);
  // Only libpq's blocking call goes on to the next host after a timeout. A stop leaves it to end on its own thread.
  std::packaged_task connect([url, application = options_.application] {
    return std::unique_ptr<pg_conn, Finish>(connect_blocking(url, application));
  });
  auto connected = connect.get_future();
  std::thread connecting(std::move(connect));
  while (connected.wait_for(kStopCheck) != std::future_status::ready) {
    if (!options_.stop.stop_requested()) continue;
    connecting.detach();
    abandon("stopped while waiting for PostgreSQL");
  }
  connecting.join();
  connection_ = connected.get();
  if (!is_open()) abandon(one_line(PQerrorMessage(native())));
  PQsetNoticeProcessor(
      native(), [](void*, const char* notice) { log::debug("PostgreSQL: {}", one_line(notice)); }, nullptr);
  PQsetnonblocking(native(), 1);
  // A stricter default of the application's would fail our heartbeats and leases against one another. A pooler makes up
  // the process id, and its sessions are the application's too, so they are left alone.
  exec(
      "select pg_catalog.set_config('default_transaction_isolation', 'read committed', false) "
      "where pg_catalog.pg_backend_pid() operator(pg_catalog.=) $1",
      {PQbackendPID(native())});
}

Result Connection::exec(std::string_view sql, std::vector<Param> params, Format format) {
  send({sql, std::move(params), format});
  return last_result();
}

Result Connection::exec_prepared(std::string_view sql, std::vector<Param> params, Format format) {
  const Query query{sql, std::move(params), format, true};
  prepare(query);
  send(query);
  return last_result();
}

Result Connection::script(std::string_view sql) {
  check_sent(PQsendQuery(live(), std::string(sql).c_str()));
  return last_result();
}

std::vector<Result> Connection::pipeline(std::span<const Query> queries) {
  for (const Query& query : queries) prepare(query);
  check_sent(PQenterPipelineMode(live()));
  for (const Query& query : queries) send(query);
  check_sent(PQpipelineSync(live()));
  flush();
  std::vector<Result> results;
  std::optional<PipelineError> error;
  for (Result result; PQresultStatus(result.native()) != PGRES_PIPELINE_SYNC;) {
    if (result.native() != nullptr) results.push_back(std::move(result));
    result = next_result();
    if (result.native() != nullptr && failed(result) && !error) error.emplace(error_of(result), results.size());
    if (error && error->connection_lost()) abandon(error->what());
  }
  check_sent(PQexitPipelineMode(live()));
  if (error) throw PipelineError(*error);
  return results;
}

Result Connection::describe(std::string_view sql) {
  // In one round trip, so that a pooler cannot change the server between the two.
  check_sent(PQenterPipelineMode(live()));
  check_sent(PQsendPrepare(live(), "", std::string(sql).c_str(), 0, nullptr));
  check_sent(PQsendDescribePrepared(live(), ""));
  return std::move(pipeline({}).back());
}

Result Connection::copy_in(std::string_view sql, const std::function<std::string_view()>& next) {
  script(sql);
  try {
    for (std::string_view data = next(); !data.empty(); data = next()) {
      check_sent(PQputCopyData(live(), data.data(), static_cast<int>(data.size())));
      flush();
    }
  } catch (...) {
    if (is_open() && PQputCopyEnd(native(), "abandoned") == 1) {
      flush();
      while (next_result().native() != nullptr) {
      }
    }
    throw;
  }
  check_sent(PQputCopyEnd(live(), nullptr));
  return last_result();
}

std::vector<std::string> Connection::take_notifications() {
  check_sent(PQconsumeInput(live()));
  std::vector<std::string> payloads;
  while (const std::unique_ptr<PGnotify, decltype(&PQfreemem)> notification{PQnotifies(native()), PQfreemem}) {
    payloads.emplace_back(notification->extra);
  }
  return payloads;
}

int Connection::socket() const {
  return PQsocket(live());
}

void Connection::require_direct(std::string_view purpose) {
  // A pooler makes up the process id that it announces to its clients.
  if (exec("select pg_catalog.pg_backend_pid()")[0].integer(0) != PQbackendPID(native())) {
    throw UsageError(fmt::format("{} needs a direct connection to PostgreSQL, but {}:{} is a pooler such as PgBouncer",
                                 purpose, PQhost(native()), PQport(native())));
  }
}

bool Connection::is_open() const {
  return PQstatus(native()) == CONNECTION_OK;
}

bool Connection::in_transaction() const {
  const PGTransactionStatusType status = PQtransactionStatus(native());
  return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

pg_conn* Connection::live() const {
  if (!connection_) throw Error("the connection to PostgreSQL is closed", "", true);
  return native();
}

void Connection::send(const Query& query) {
  std::vector<const char*> values;
  std::vector<int> lengths;
  std::vector<int> formats;
  for (const Param& param : query.params) {
    values.push_back(param.value ? param.value->c_str() : nullptr);
    lengths.push_back(param.value ? static_cast<int>(param.value->size()) : 0);
    formats.push_back(param.is_binary ? 1 : 0);
  }
  const int count = static_cast<int>(values.size());
  const int format = query.format == Format::binary ? 1 : 0;
  check_sent(query.prepare ? PQsendQueryPrepared(live(), prepared_.find(query.sql)->second.c_str(), count,
                                                 values.data(), lengths.data(), formats.data(), format)
                           : PQsendQueryParams(live(), std::string(query.sql).c_str(), count, nullptr, values.data(),
                                               lengths.data(), formats.data(), format));
}

void Connection::prepare(const Query& query) {
  if (!query.prepare || prepared_.contains(query.sql)) return;
  std::string sql(query.sql);
  std::string name = fmt::format("freshet_{}", prepared_.size());
  check_sent(PQsendPrepare(live(), name.c_str(), sql.c_str(), 0, nullptr));
  last_result();
  prepared_.emplace(std::move(sql), std::move(name));
}

void Connection::check_sent(int status) {
  if (status != 1) abandon(one_line(PQerrorMessage(native())));
}

void Connection::wait(short events) {
  const Duration limit = options_.timeout;
  const TimePoint start = Clock::now();
  pollfd socket{PQsocket(native()), events, 0};
  while (poll(&socket, 1, static_cast<int>(kStopCheck.count())) <= 0) {
    if (options_.stop.stop_requested()) abandon("stopped while waiting for PostgreSQL");
    if (options_.while_waiting) options_.while_waiting(*this, Clock::now() - start);
    if (limit > 0s && Clock::now() - start > limit) {
      abandon(fmt::format("PostgreSQL at {}:{} did not answer within {} ms", PQhost(native()), PQport(native()),
                          limit / 1ms));
    }
  }
}

void Connection::await_input(short events) {
  wait(events);
  check_sent(PQconsumeInput(native()));
}

void Connection::flush() {
  // Reading meanwhile keeps a server that answers early from blocking on us while we block on it.
  for (int pending = 0; (pending = PQflush(live())) != 0; await_input(POLLIN | POLLOUT)) check_sent(pending);
}

Result Connection::next_result() {
  while (PQisBusy(live()) != 0) await_input(POLLIN);
  return Result(PQgetResult(native()));
}

Result Connection::last_result() {
  flush();
  Result last;
  for (Result result = next_result(); result.native() != nullptr; result = next_result()) {
    const ExecStatusType status = PQresultStatus(result.native());
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return result;
    if (status == PGRES_FATAL_ERROR) {
      const Error error = error_of(result);
      if (error.connection_lost()) connection_.reset();
      while (is_open() && next_result().native() != nullptr) {
      }
      throw Error(error);
    }
    last = std::move(result);
  }
  return last;
}

Error Connection::error_of(const Result& result) const {
  const auto field = [&](char code) {
    const char* text = PQresultErrorField(result.native(), code);
    return std::string(text == nullptr ? "" : text);
  };
  std::string message = field(PG_DIAG_MESSAGE_PRIMARY);
  if (message.empty()) message = one_line(PQresultErrorMessage(result.native()));
  for (const char code : {PG_DIAG_MESSAGE_DETAIL, PG_DIAG_MESSAGE_HINT}) {
    if (const std::string more = field(code); !more.empty()) message += " (" + more + ")";
  }
  const std::string severity = field(PG_DIAG_SEVERITY_NONLOCALIZED);
  const bool lost = !is_open() || severity == "FATAL" || severity == "PANIC";
  return {message, field(PG_DIAG_SQLSTATE), lost, field(PG_DIAG_CONTEXT)};
}

void Connection::abandon(const std::string& why) {
  connection_.reset();
  throw Error(why, "", true);
}

Transaction::Transaction(Connection& connection, std::string_view begin) : connection_(connection) {
  connection_.script(begin);
}

Transaction::~Transaction() {
  try {
    if (connection_.in_transaction()) connection_.script("rollback");
  } catch (const Error& error) {
    log::debug("the server rolls back by itself: {}", error.what());
  }
}

void Transaction::commit() {
  // PostgreSQL answers the commit of a failed transaction with a rollback and no error.
  const Result result = connection_.script("commit");
  if (PQcmdStatus(result.native()) != std::string_view("COMMIT")) {
    throw Error("the transaction was rolled back after an error", "25P02", false);
  }
}

}  // namespace freshet::pg
