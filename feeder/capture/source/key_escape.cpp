#include "feeder/capture/source/key_escape.h"

#include <libpq-fe.h>

#include "feeder/capture/source/key_escape.sql.h"

namespace freshet::capture {

migration::SchemaPart key_escape_part() {
  return {"key_escapes", {embedded::feeder_capture_source_key_escape_sql}};
}

bool needs_key_escapes(const pg::Connection& primary) {
  const char* encoding = PQparameterStatus(primary.native(), "server_encoding");
  return encoding != nullptr && encoding != std::string_view("UTF8");
}

bool has_key_escapes(pg::Connection& primary) {
  return needs_key_escapes(primary) &&
         !primary.exec("select pg_catalog.to_regprocedure('freshet.escape_key(text)')")[0].is_null(0);
}

bool is_escaped(std::string_view key_part) {
  return key_part.starts_with("not UTF-8: ");
}

}  // namespace freshet::capture
