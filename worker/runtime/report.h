#pragma once

#include <string>
#include <string_view>

#include "common/pg/connection.h"

namespace freshet::worker {

/// Any bytes as one line of UTF-8 without control characters, fit for a terminal and a log.
std::string printable(std::string_view bytes);
/// The same, cut to a few kilobytes, and with no character that the database's encoding may lack.
std::string storable(const pg::Connection& connection, std::string_view bytes);

/// Aligned columns under their names. Empty if there are no rows.
std::string as_table(const pg::Result& rows);
/// An array with an object for each row. Times must be in the ISO `DateStyle`.
std::string as_json(const pg::Result& rows);

/// Runs a query whose rows are meant for the two above.
pg::Result query_report(pg::Connection& connection, const pg::Query& query);
/// Prints its rows in either form, or `if_empty`. Returns the exit code.
int print_report(pg::Connection& connection, const pg::Query& query, bool json, std::string_view if_empty);

}  // namespace freshet::worker
