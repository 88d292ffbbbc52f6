#include "worker/import/read/column_matcher.h"

#include <fmt/core.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace freshet::importing {
namespace {

std::string loose_name(std::string_view header) {
  std::string name = snake_case(header);
  std::erase(name, '_');
  return name;
}

}  // namespace

std::string snake_case(std::string_view header) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString folded = icu::Normalizer2::getNFKCCasefoldInstance(status)->normalize(
      icu::UnicodeString::fromUTF8({header.data(), static_cast<std::int32_t>(header.size())}), status);
  icu::UnicodeString words;
  bool gap = false;
  for (std::int32_t i = 0; i < folded.length(); i = folded.moveIndex32(i, 1)) {
    const UChar32 c = folded.char32At(i);
    const bool in_word = (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0;
    if (in_word) {
      words.append(gap && words.length() > 0 ? u"_" : u"", -1).append(c);
    }
    gap = !in_word;
  }
  std::string name;
  return words.toUTF8String(name);
}

bool generates_values(const pg::TableColumn& column) {
  // A constant may have parentheses too, in its cast: '-'::character varying(3).
  const std::string& sql = column.default_sql;
  return has_default(column) && !sql.starts_with('\'') && sql.find('(') != std::string::npos;
}

ColumnMatcher::ColumnMatcher(pg::Table table, const Options& options) : table_(std::move(table)) {
  const auto position = [&](const std::string& name) -> std::size_t {
    return &table_.column(name) - table_.columns.data();
  };
  for (const std::string& name : table_.key(options.key)) {
    key_.push_back(position(name));
    if (!options.append || !has_default(table_.column(name))) {
      required_key_.push_back(key_.back());
    }
  }
  for (const pg::TableColumn& column : table_.columns) {
    if (!column.generated) {
      exact_[column.name] = position(column.name);
      // Two columns that look alike are told apart only by their very names.
      if (const auto [entry, is_new] = loose_.try_emplace(loose_name(column.name), position(column.name)); !is_new) {
        entry->second.reset();
      }
    }
  }
  for (const auto& [header, column] : options.map) {
    exact_[header] = loose_[loose_name(header)] = column.empty() ? std::nullopt : std::optional(position(column));
  }
  loose_.erase("");
}

std::optional<std::size_t> ColumnMatcher::find(std::string_view header) const {
  if (const auto found = exact_.find(header); found != exact_.end()) {
    return found->second;
  }
  const auto found = loose_.find(loose_name(header));
  return found == loose_.end() ? std::nullopt : found->second;
}

std::string ColumnMatcher::missing_key_advice(const Options& options) const {
  std::string advice = fmt::format("if another column identifies a row, name that with {}", options.spelled("key"));
  if (!options.append && std::ranges::any_of(key_, [&](std::size_t i) { return has_default(table_.columns[i]); })) {
    advice += fmt::format("; if all rows are new and are to get their keys here, use {}", options.spelled("append"));
  }
  return advice;
}

std::string ColumnMatcher::key_names() const {
  std::string names;
  for (const std::size_t column : key_) {
    names += (names.empty() ? "\"" : ", \"") + table_.columns[column].name + "\"";
  }
  return names;
}

}  // namespace freshet::importing
