#include "worker/import/values/value_reader.h"

#include <fmt/core.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <array>

#include "common/expression/token_stream.h"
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

/// The elements of `red, wool`, without the empty ones. As in a CSV file, quotes keep a separator within an element; so
/// does a backslash before it, as WooCommerce writes it.
std::vector<std::string> list_elements(std::string_view text, std::string_view separator) {
  std::vector<std::string> elements;
  while (!(text = trimmed(text)).empty()) {
    std::string element;
    const std::size_t closing = text.starts_with('"') ? text.find('"', 1) : text.npos;
    const std::string_view after = closing == text.npos ? text : trimmed(text.substr(closing + 1));
    if (closing != text.npos && (after.empty() || after.starts_with(separator))) {
      element = text.substr(1, closing - 1);
      text = after;
    }
    for (std::size_t end = 0; (end = std::min(text.find(separator), text.size())) > 0;) {
      const bool escaped = end < text.size() && text[end - 1] == '\\';
      element.append(text.substr(0, escaped ? end - 1 : end)).append(escaped ? separator : "");
      text.remove_prefix(escaped ? end + separator.size() : end);
    }
    text.remove_prefix(std::min(separator.size(), text.size()));
    if (!trimmed(element).empty()) {
      elements.emplace_back(trimmed(element));
    }
  }
  return elements;
}

bool has_comma_between_digits(std::string_view text) {
  return std::ranges::adjacent_find(text, [](char c, char next) { return c == ',' && next >= '0' && next <= '9'; }) !=
         text.end();
}

/// PostgreSQL takes any start of these words.
std::string read_boolean(std::string_view text, const Options& options) {
  for (const std::string_view word : {"true", "false", "yes", "no", "on", "off", "1", "0"}) {
    if (expression::same_word(text, word.substr(0, text.size()))) {
      return std::string(text);
    }
  }
  throw BadValue(fmt::format(
      "is not true or false, yes or no, 1 or 0. A spreadsheet saves TRUE and FALSE in its own language: replace its "
      "words, in the file or with {}",
      options.spelled("sql")));
}

}  // namespace

std::optional<std::string_view> text_of(const Cell& cell, const Options& options, std::string& scratch) {
  if (cell.kind == Cell::Kind::absent || cell.kind == Cell::Kind::null) {
    return std::nullopt;
  }
  const bool bare = cell.kind == Cell::Kind::bare;
  std::string_view text = bare && !options.verbatim ? trimmed(cell.text) : cell.text;
  text = options.unwrap ? unwrapped(text).value_or(text) : text;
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
      {"int2", Type::integer},    {"int4", Type::integer},         {"int8", Type::integer},
      {"numeric", Type::decimal}, {"float4", Type::floating},      {"float8", Type::floating},
      {"date", Type::date},       {"timestamp", Type::local_time}, {"timestamptz", Type::instant},
      {"json", Type::json},       {"jsonb", Type::json},           {"bool", Type::boolean}};
  // An array's type is named after its elements'.
  if (const auto found = kTypes.find(std::string_view(column.type_name).substr(column.category == 'A' ? 1 : 0));
      found != kTypes.end()) {
    return found->second;
  }
  return column.category == 'S' ? Type::text : Type::other;
}

std::optional<std::string_view> ValueReader::read(const Cell& cell, std::size_t column) {
  const Type type = types_[column];
  const bool is_array = table_.columns[column].category == 'A';
  const std::optional<std::string_view> whole = text_of(cell, options_, scratch_);
  if (!whole) {
    return std::nullopt;
  }
  if (type == Type::text) {
    marks_.look_at(*whole, table_.columns[column].name);
    return whole;
  }
  if (type == Type::json && !is_array && cell.kind == Cell::Kind::string) {
    std::string json;
    JsonWriter(json).string(*whole);
    return scratch_ = std::move(json);
  }
  const std::string_view text = trimmed(*whole);
  if (text.empty()) {
    return std::nullopt;
  }
  return scratch_ = is_array ? read_array(text, column) : read_scalar(text, cell.kind == Cell::Kind::exact, column);
}

std::vector<std::string> ValueReader::notes() const {
  std::vector<std::string> notes = marks_.notes(options_);
  for (const auto& [column, example] : unsplit_) {
    notes.push_back(fmt::format(R"(column "{}": values like "{}" were split at commas only; for another mark, use {})",
                                table_.columns[column].name, example, options_.spelled("list_separator")));
  }
  return notes;
}

std::string ValueReader::read_array(std::string_view text, std::size_t column) {
  if (text.ends_with('}') && (text.starts_with('{') || (text.starts_with('[') && text.find("]={") != text.npos))) {
    return std::string(text);
  }
  if (text.starts_with('[') && text.ends_with(']')) {
    return array_literal(text);
  }
  if (options_.list_separator.empty()) {
    const bool has_decimals = types_[column] == Type::decimal || types_[column] == Type::floating;
    if (has_decimals && options_.decimal != "." && has_comma_between_digits(text) && text.find('.') == text.npos) {
      throw AmbiguousValue(
          "is ambiguous: a comma may mark decimals or part the elements; name the mark between those with " +
          options_.spelled("list_separator"));
    }
    if (text.find_first_of(";|\n") != text.npos) {
      unsplit_.try_emplace(column, fmt::format("{:.60}", text));
    }
  }
  pg::ArrayText array;
  for (const std::string& element :
       list_elements(text, options_.list_separator.empty() ? "," : options_.list_separator)) {
    try {
      array.add(read_scalar(element, false, column));
    } catch (BadValue& error) {
      error = BadValue(fmt::format(R"(has the element "{:.40}", which {})", element, error.what()));
      throw;
    }
  }
  return array.str();
}

std::string ValueReader::read_scalar(std::string_view text, bool exact, std::size_t column) {
  const Type type = types_[column];
  if (type == Type::json || type == Type::other) {
    return std::string(text);
  }
  if (type == Type::boolean) {
    return read_boolean(text, options_);
  }
  const std::string plain = is_ascii(text) ? std::string(text) : plainly_typed(text);
  if (type != Type::integer && type != Type::decimal && type != Type::floating) {
    return read_moment(plain, type);
  }
  const NumberReader::Target target{.column = column,
                                    .floating = type == Type::floating,
                                    .scale = type == Type::integer ? 0 : table_.columns[column].scale};
  return exact ? numbers_.read_exact(plain, target) : numbers_.read(plain, target);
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
