#include "worker/import/values/value_reader.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>

#include "common/json/json_writer.h"
#include "common/pg/sql_text.h"
#include "worker/import/read/import_error.h"
#include "worker/import/read/json_members.h"
#include "worker/import/values/moment.h"

namespace freshet::importing {
namespace {

constexpr std::array<std::string_view, 6> kSpaces = {" ", "\t", "\u00A0", "\u202F", "\u3000", "\u200B"};

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const char c : text) {
    all |= static_cast<unsigned char>(c);
  }
  return all < 0x80;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      text.remove_prefix(text.starts_with(space) ? space.size() : 0);
      text.remove_suffix(text.ends_with(space) ? space.size() : 0);
    }
  }
  return text;
}

std::string normalized(const icu::Normalizer2* (*form)(UErrorCode&), std::string_view text) {
  std::string result;
  icu::StringByteSink sink(&result);
  UErrorCode status = U_ZERO_ERROR;
  form(status)->normalizeUTF8(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr, status);
  return result;
}

/// For numbers and dates: full-width digits, typographic spaces, minus signs and apostrophes become plain ones.
std::string plainly_typed(std::string_view text) {
  std::string plain = normalized(icu::Normalizer2::getNFKCInstance, text);
  using Pair = std::pair<std::string_view, const char*>;
  for (const auto& [fancy, ascii] :
       {Pair{"\u2212", "-"}, Pair{"\u2013", "-"}, Pair{"\u2010", "-"}, Pair{"\u2019", "'"}}) {
    for (std::size_t at = 0; (at = plain.find(fancy, at)) != std::string::npos;) {
      plain.replace(at, fancy.size(), ascii);
    }
  }
  return plain;
}

std::string array_literal(std::string_view json) {
  pg::ArrayText array;
  for (const JsonMember& element : json_members(json)) {
    element.value.kind == Cell::Kind::null ? array.add_null() : array.add(element.value.text);
  }
  return array.str();
}

}  // namespace

std::optional<std::string_view> text_of(const Cell& cell, const Options& options, std::string& scratch) {
  if (cell.kind == Cell::Kind::absent || cell.kind == Cell::Kind::null) {
    return std::nullopt;
  }
  const bool bare = cell.kind == Cell::Kind::bare;
  const std::string_view text = bare && !options.verbatim ? trimmed(cell.text) : cell.text;
  if ((bare && text.empty()) || std::ranges::find(options.null, text) != options.null.end()) {
    return std::nullopt;
  }
  if (text.find('\0') != std::string_view::npos) {
    throw BadValue("holds the character U+0000, which PostgreSQL cannot store");
  }
  if (options.verbatim || is_ascii(text)) {
    return text;
  }
  return scratch = normalized(icu::Normalizer2::getNFCInstance, text);
}

ValueReader::ValueReader(const pg::Table& table, const Options& options, bool semicolons)
    : table_(table), options_(options), numbers_(options, semicolons) {
  std::ranges::transform(table.columns, std::back_inserter(types_), type_of);
}

ValueReader::Type ValueReader::type_of(const pg::TableColumn& column) {
  static const std::map<std::string_view, Type> kTypes = {
      {"int2", Type::integer},        {"int4", Type::integer},
      {"int8", Type::integer},        {"numeric", Type::decimal},
      {"float4", Type::floating},     {"float8", Type::floating},
      {"date", Type::date},           {"timestamp", Type::local_time},
      {"timestamptz", Type::instant}, {"json", Type::json},
      {"jsonb", Type::json}};
  if (const auto found = kTypes.find(column.type_name); found != kTypes.end()) {
    return found->second;
  }
  if (column.category == 'S') {
    return Type::text;
  }
  return column.category == 'A' ? Type::array : Type::other;
}

std::optional<std::string_view> ValueReader::read(const Cell& cell, std::size_t column) {
  const Type type = types_[column];
  const std::optional<std::string_view> whole = text_of(cell, options_, scratch_);
  if (!whole || type == Type::text) {
    return whole;
  }
  if (type == Type::json && cell.kind == Cell::Kind::string) {
    std::string json;
    JsonWriter(json).string(*whole);
    return scratch_ = std::move(json);
  }
  std::string_view text = trimmed(*whole);
  if (text.empty()) {
    return std::nullopt;
  }
  if (type == Type::array && text.starts_with('[') && text.ends_with(']')) {
    return scratch_ = array_literal(text);
  }
  if (type == Type::array || type == Type::json || type == Type::other) {
    return text;
  }
  if (!is_ascii(text)) {
    text = scratch_ = plainly_typed(text);
  }
  const bool is_number = type == Type::integer || type == Type::decimal || type == Type::floating;
  return scratch_ = is_number ? read_number(text, cell.kind == Cell::Kind::exact, column) : read_moment(text, type);
}

std::string ValueReader::read_number(std::string_view text, bool exact, std::size_t column) {
  const NumberReader::Target target{.column = column,
                                    .floating = types_[column] == Type::floating,
                                    .scale = types_[column] == Type::integer ? 0 : table_.columns[column].scale};
  return exact ? numbers_.read_exact(text, target) : numbers_.read(text, target);
}

std::string ValueReader::read_moment(std::string_view text, Type type) {
  if (text == "infinity" || text == "-infinity") {
    return std::string(text);
  }
  const Moment moment = Moment::read(text, options_);
  if (type == Type::date && !moment.is_midnight()) {
    throw BadValue("has a time of day, which its column would drop; convert it with " + options_.spelled("sql"));
  }
  if (type == Type::local_time && !moment.offset.empty() && moment.offset != "+00:00") {
    throw BadValue("has an offset from UTC, which its column would drop; convert it with " + options_.spelled("sql"));
  }
  met_local_time_ = met_local_time_ || (type == Type::instant && moment.offset.empty());
  return moment.iso();
}

}  // namespace freshet::importing
