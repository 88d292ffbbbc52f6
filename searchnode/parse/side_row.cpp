#include "searchnode/parse/side_row.h"

#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>

#include "common/runtime/error.h"
#include "searchnode/parse/language/filter_parser.h"
#include "searchnode/parse/language/ordering.h"

namespace freshet::parse {
namespace {

/// Null for null.
const JsonValue* cell_of(const JsonValue& row, std::string_view column) {
  const JsonValue* cell = row.find(column);
  return cell != nullptr && !cell->is_null() ? cell : nullptr;
}

std::string scalar_text(const JsonValue& value, std::string_view column) {
  if (value.is_array() || value.is_object()) throw FormatError(fmt::format("`{}` must be text", column));
  return value.text;
}

/// Trimmed, since a form that is left blank often sends spaces.
std::string text_in(const JsonValue& row, std::string_view column) {
  const JsonValue* cell = cell_of(row, column);
  std::string text = cell != nullptr ? scalar_text(*cell, column) : "";
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  return text.erase(0, text.find_first_not_of(" \t\r\n"));
}

/// An array's elements that are not null, or a lone value.
std::vector<std::string> texts_in(const JsonValue& row, std::string_view column, std::size_t limit) {
  const JsonValue* cell = cell_of(row, column);
  if (cell == nullptr) return {};
  std::vector<std::string> texts;
  for (const JsonValue& item : cell->is_array() ? std::span(cell->items) : std::span(cell, 1)) {
    if (!item.is_null()) texts.push_back(scalar_text(item, column));
  }
  if (texts.size() > limit) {
    throw FormatError(fmt::format("`{}` has {} elements; the limit is {}", column, texts.size(), limit));
  }
  return texts;
}

std::vector<rewrite::Phrase> phrases_in(const JsonValue& row, std::string_view column) {
  std::vector<rewrite::Phrase> phrases;
  for (const std::string& text : texts_in(row, column, kMaxSynonymsInRow)) {
    rewrite::Phrase phrase = rewrite::phrase_of(text);
    if (phrase.size() > rewrite::kMaxContainedTerms) {
      throw FormatError(fmt::format("a phrase of `{}` has more than {} words", column, rewrite::kMaxContainedTerms));
    }
    if (!phrase.empty()) phrases.push_back(std::move(phrase));
  }
  return phrases;
}

std::vector<Key> keys_in(const JsonValue& row, std::string_view column, std::size_t limit, const Collection& of) {
  std::vector<Key> keys;
  for (const std::string& id : texts_in(row, column, limit)) {
    std::optional<Key> key = key_from_id(of.key, id);
    if (!key) throw FormatError(fmt::format("`{}` has {}, which cannot be an id of {}", column, quote(id), of.name));
    keys.push_back(std::move(*key));
  }
  return keys;
}

WallTime time_in(const JsonValue& row, std::string_view column, WallTime fallback) {
  const std::string text = text_in(row, column);
  if (text.empty()) return fallback;
  if (text == "infinity") return WallTime::max();
  if (text == "-infinity") return WallTime::min();
  if (const std::optional<WallTime> time = parse_time(text)) return *time;
  throw FormatError(fmt::format("`{}` is {}, which is no time", column, quote(text)));
}

void read_condition(const JsonValue& row, rewrite::Rule& rule) {
  if (const JsonValue* contains = cell_of(row, "contains")) {
    if (contains->kind != JsonValue::Kind::boolean) throw FormatError("`contains` must be a boolean");
    rule.contains = contains->text == "true";
  }
  std::string query = text_in(row, "query");
  const std::size_t terms = rewrite::phrase_of(query).size();
  if (terms == 0 && !query.empty()) throw FormatError("`query` has no word; null stands for any query");
  if (rule.contains && terms > rewrite::kMaxContainedTerms) {
    throw FormatError(fmt::format("with `contains`, `query` may have {} words", rewrite::kMaxContainedTerms));
  }
  if (cell_of(row, "query") != nullptr && (terms > 0 || !rule.contains)) rule.query = std::move(query);
  if (std::string context = text_in(row, "context"); !context.empty()) rule.context = std::move(context);
  rule.starts_at = time_in(row, "starts_at", WallTime::min());
  rule.ends_at = time_in(row, "ends_at", WallTime::max());
}

/// A page follows a redirect without looking, and a browser passes over control characters in it.
void check_redirect(std::string url) {
  std::erase_if(url, [](unsigned char c) { return c <= ' '; });
  for (const char* scheme : {"javascript:", "vbscript:", "data:"}) {
    if (boost::algorithm::istarts_with(url, scheme)) {
      throw FormatError(fmt::format("`redirect` must lead to a page, and not begin with {}", scheme));
    }
  }
}

}  // namespace

rewrite::SynonymGroup read_synonym_row(const JsonValue& row) {
  rewrite::SynonymGroup group{phrases_in(row, "words"), phrases_in(row, "finds")};
  if (group.words.empty()) throw FormatError("`words` has no word");
  if (group.words.size() + group.finds.size() < 2) {
    throw FormatError("it needs two or more `words`, as in {tv,television}, or something that it `finds`");
  }
  return group;
}

rewrite::Rule read_rule_row(const JsonValue& row, const Collection& collection) {
  rewrite::Rule rule;
  read_condition(row, rule);
  rule.pin = keys_in(row, "pin", kMaxPins, collection);
  rule.hide = keys_in(row, "hide", kMaxHiddenByRule, collection);
  const FieldNames names(collection);
  rule.filter = text_in(row, "filter");
  parse_filter(rule.filter, {.names = names, .now = wall_now()});
  rule.boost = text_in(row, "boost");
  // Only binding reads the conditions of a CASE.
  if (!rule.boost.empty()) bind_boost(expression::parse_boost(rule.boost, names), wall_now());
  rule.redirect = text_in(row, "redirect");
  check_redirect(rule.redirect);
  if (const JsonValue* data = cell_of(row, "data")) rule.data = std::make_unique<const JsonValue>(*data);
  rule.reads_clock = rule.starts_at != WallTime::min() || rule.ends_at != WallTime::max() ||
                     boost::algorithm::icontains(rule.filter + rule.boost, "now") ||
                     boost::algorithm::icontains(rule.filter + rule.boost, "current_");
  return rule;
}

}  // namespace freshet::parse
