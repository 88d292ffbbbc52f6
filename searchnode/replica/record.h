#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

namespace freshet::replica {

// What each file in a data directory begins with. Numbers are big-endian.
//
//     8 bytes   magic
//     4         format version
//     4         length of the payload
//     8         XXH3-64 of the payload
//     …         payload

void write_record(std::ostream& out, std::string_view magic, std::string_view payload);
/// Gives the payload. Throws `FormatError`.
std::string read_record(std::istream& in, std::string_view magic);

}  // namespace freshet::replica
