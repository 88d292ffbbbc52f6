#pragma once

#include <string_view>

#include "common/migration/schema_part.h"
#include "common/pg/connection.h"

/// In a database that is not in UTF-8, such as SQL_ASCII or WIN1252, a key may have no form that can be sent. The
/// functions `freshet.escape_key` and `freshet.unescape_key` give it one, under which its row is set aside.
namespace freshet::capture {

/// Those functions.
migration::SchemaPart key_escape_part();
bool needs_key_escapes(const pg::Connection& primary);
/// Whether it needs them, and has them.
bool has_key_escapes(pg::Connection& primary);

bool is_escaped(std::string_view key_part);

}  // namespace freshet::capture
