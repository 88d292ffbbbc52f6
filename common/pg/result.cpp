#include "common/pg/result.h"

#include <libpq-fe.h>

#include <bit>
#include <charconv>

namespace freshet::pg {
namespace {

std::int64_t from_big_endian(std::string_view bytes) {
  std::uint64_t value = !bytes.empty() && (bytes.front() & 0x80) != 0 ? ~std::uint64_t{0} : 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return static_cast<std::int64_t>(value);
}

template <typename Number>
Number from_text(std::string_view text) {
  Number value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

}  // namespace

bool Row::is_null(int column) const {
  return PQgetisnull(result_, index_, column) != 0;
}

std::string_view Row::view(int column) const {
  return {PQgetvalue(result_, index_, column), static_cast<std::size_t>(PQgetlength(result_, index_, column))};
}

std::int64_t Row::integer(int column) const {
  return PQfformat(result_, column) == 1 ? from_big_endian(view(column)) : from_text<std::int64_t>(view(column));
}

double Row::real(int column) const {
  if (PQfformat(result_, column) == 1) return std::bit_cast<double>(from_big_endian(view(column)));
  return from_text<double>(view(column));
}

bool Row::boolean(int column) const {
  return view(column) == (PQfformat(result_, column) == 1 ? "\1" : "t");
}

int Result::size() const {
  return PQntuples(native());
}

int Result::columns() const {
  return PQnfields(native());
}

std::string_view Result::column_name(int column) const {
  return PQfname(native(), column);
}

std::uint32_t Result::column_type(int column) const {
  return PQftype(native(), column);
}

std::int64_t Result::affected() const {
  return from_text<std::int64_t>(PQcmdTuples(native()));
}

void Result::Clear::operator()(pg_result* result) const {
  PQclear(result);
}

}  // namespace freshet::pg
