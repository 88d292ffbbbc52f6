#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "common/pg/result.h"
#include "common/runtime/time.h"

struct pg_conn;

namespace freshet::pg {

/// A value for `$n`. It owns its bytes.
struct Param {
  Param(std::nullopt_t) {}
  Param(std::string text) : value(std::move(text)) {}
  Param(std::string_view text) : value(text) {}
  Param(const char* text) : value(text) {}
  /// A `bool` goes as 0 or 1, which PostgreSQL reads as one.
  template <std::integral Integer>
  Param(Integer number) : value(std::to_string(number)) {}
  /// In the type's binary form; for `bytea`, the bytes themselves.
  static Param binary(std::string bytes);

  std::optional<std::string> value;
  bool is_binary = false;
};

enum class Format { text, binary };

struct Query {
  std::string_view sql;
  std::vector<Param> params = {};
  Format format = Format::text;  ///< of the result
  bool prepare = false;          ///< keep its plan for as long as the connection lives; not through a pooler
};

class Connection;

struct ConnectOptions {
  std::string application = "freshet";  ///< shown in `pg_stat_activity`
  std::stop_token stop = {};            ///< a stop ends any wait, and with it the connection
  Duration timeout = {};                ///< the longest that the server may stay silent in a call; zero: no limit
  /// Called many times a second, on the caller's thread, while the server is silent in a call; with how long it has
  /// been.
  std::function<void(const Connection&, Duration)> while_waiting = {};
};

/// A libpq connection in UTF-8, with a connect timeout, keepalives and `tcp_user_timeout` unless the URL sets them. The
/// timeout is for each host that the URL names. Every call blocks and throws `Error`. Not thread-safe.
class Connection {
 public:
  explicit Connection(const std::string& url, ConnectOptions options = {});

  /// One statement.
  Result exec(std::string_view sql, std::vector<Param> params = {}, Format format = Format::text);
  /// The same, with `Query::prepare`.
  Result exec_prepared(std::string_view sql, std::vector<Param> params = {}, Format format = Format::text);
  /// Several statements without parameters, in one transaction unless they say otherwise. Gives the last result.
  Result script(std::string_view sql);
  /// One round trip for all, in one transaction unless they say otherwise. Throws the first error.
  std::vector<Result> pipeline(std::span<const Query> queries);
  /// The result's columns, with no rows and without running the statement.
  Result describe(std::string_view sql);

  /// `COPY … FROM STDIN`. `next` gives the data piece by piece, and an empty one at the end. If it throws, the COPY
  /// is abandoned.
  Result copy_in(std::string_view sql, const std::function<std::string_view()>& next);

  /// The payloads that have come on the channels that it listens to. It does not wait: `socket` tells of more.
  std::vector<std::string> take_notifications();
  int socket() const;

  /// Throws `UsageError`, saying that `purpose` needs a direct connection, if a pooler stands in between.
  void require_direct(std::string_view purpose);
  void set_timeout(Duration timeout) { options_.timeout = timeout; }
  bool is_open() const;
  /// Inside a transaction block, failed or not.
  bool in_transaction() const;
  pg_conn* native() const { return connection_.get(); }

 private:
  struct Finish {
    void operator()(pg_conn* connection) const;
  };

  pg_conn* live() const;
  void send(const Query& query);
  void prepare(const Query& query);
  void check_sent(int status);
  void wait(short events);
  void await_input(short events);
  void flush();
  Result next_result();
  Result last_result();
  Error error_of(const Result& result) const;
  [[noreturn]] void abandon(const std::string& why);

  std::unique_ptr<pg_conn, Finish> connection_;
  ConnectOptions options_;
  std::map<std::string, std::string, std::less<>> prepared_;  ///< statement names, by SQL
};

/// Rolls back unless it was committed.
class Transaction {
 public:
  explicit Transaction(Connection& connection, std::string_view begin = "begin");
  ~Transaction();
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;

  void commit();

 private:
  Connection& connection_;
};

}  // namespace freshet::pg
