#include "searchnode/percolate/features.h"

#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "searchnode/analysis/hidden_terms.h"
#include "searchnode/analysis/stemmer.h"
#include "searchnode/analysis/utf8.h"
#include "searchnode/index/segment/field_terms.h"
#include "searchnode/rewrite/expansion_list.h"
#include "searchnode/rewrite/optional_words.h"

namespace freshet::percolate {
namespace {

using rewrite::Unit;

constexpr std::size_t kLongestPrefix = 5;

/// A stem and a term that runs into the next one's stem hash alike, so that `tshirt` mostly needs one feature for
/// itself and for all the ways to split it.
std::uint64_t hash_term(std::string_view text) {
  return XXH3_64bits(text.data(), text.size());
}

Feature prefix_feature(std::string_view prefix) {
  return XXH3_64bits_withSeed(prefix.data(), std::min(prefix.size(), kLongestPrefix), 1);
}

Feature value_feature(FieldIndex field, std::string_view value) {
  return XXH3_64bits_withSeed(value.data(), value.size(), std::uint64_t{field} + 2);
}

template <typename T>
void make_distinct(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::ranges::unique(items).begin(), items.end());
}

/// Whether a filter's values are equal to a document's only where their bytes are.
bool has_value_features(const Field& field) {
  return field.type == FieldType::integer || field.type == FieldType::path ||
         (field.type == FieldType::keyword && !field.is_normalized());
}

void add_values(const FieldValue& listed, bool is_path, std::vector<Feature>& features) {
  const auto add_text = [&](std::string_view text) {
    features.push_back(value_feature(listed.field, text));
    for (std::size_t end = 0; is_path && (end = text.find(kPathSeparator, end)) != std::string_view::npos; ++end) {
      features.push_back(value_feature(listed.field, text.substr(0, end)));
    }
  };
  if (const auto* integer = std::get_if<std::int64_t>(&listed.value)) add_text(integer_key(*integer));
  if (const auto* text = std::get_if<std::string>(&listed.value)) add_text(*text);
  if (const auto* texts = std::get_if<std::vector<std::string>>(&listed.value)) std::ranges::for_each(*texts, add_text);
}

/// The planner cuts such a run further where a document lacks a pair of its characters.
bool may_be_cut(const Unit& unit) {
  return unit.is_plain() && unit.words.size() > 2 && unit.words.front().kind == analysis::TokenKind::character;
}

}  // namespace

FeatureExtractor::FeatureExtractor(const Collection& collection, std::vector<FieldIndex> fields,
                                   const rewrite::Synonyms& synonyms)
    : collection_(collection),
      fields_(std::move(fields)),
      searched_(collection, {.fields = fields_}),
      synonyms_(synonyms) {
  for (const FieldIndex field : fields_) languages_.push_back(collection.fields[field].language);
  make_distinct(languages_);
}

DocumentFeatures FeatureExtractor::features_of(const Update& document) const {
  DocumentFeatures features{.all = {value_feature(FieldRef::kKey, document.key)}};
  for (const FieldValue& listed : document.values) {
    const Field& field = collection_.fields[listed.field];
    if (std::ranges::count(fields_, listed.field) > 0) add_terms(field, listed.value, features);
    if (has_value_features(field)) add_values(listed, field.type == FieldType::path, features.all);
  }
  make_distinct(features.all);
  make_distinct(features.stems);
  return features;
}

void FeatureExtractor::add_terms(const Field& field, const Value& value, DocumentFeatures& features) const {
  analysis::Stemmer& stemmer = analysis::Stemmer::of_this_thread(field.language);
  std::vector<std::string> before;  // the terms of the position before `here`
  std::vector<std::string> current;
  std::uint32_t here = 0;
  std::string pair;
  index::for_each_term(field, value, [&](std::string_view term, std::uint32_t position) {
    if (std::exchange(here, position) != position) {
      before.swap(current);
      current.clear();
    }
    const std::string_view stem = stemmer.stem(term);
    features.all.push_back(features.stems.emplace_back(hash_term(stem)));
    for (std::size_t size = 1; needs_prefixes_ && size <= std::min(term.size(), kLongestPrefix); ++size) {
      features.all.push_back(prefix_feature(term.substr(0, size)));
    }
    if (analysis::is_hidden(term)) return;
    for (const std::string& left : before) features.all.push_back(hash_term(pair.assign(left).append(stem)));
    current.emplace_back(term);
  });
}

Needs FeatureExtractor::needs_of(const rewrite::TextRequest& request) {
  std::vector<Unit> units = rewrite::parse_units(request);
  if (units.empty()) return Needs(rewrite::is_blank(request) ? 0 : 1);
  rewrite::mark_stop_words(units, request.q, searched_);
  rewrite::TermStatsCache stats(fields_);
  std::vector<rewrite::Expansion> expansions;
  for (bool complete = false; !complete;) {
    expansions = rewrite::expand_units(units, request.match, searched_, synonyms_, stats);
    for (std::size_t at = 0; at < units.size(); ++at) {
      if (!may_be_cut(units[at])) continue;
      rewrite::ExpansionList first_character(units, searched_, stats);
      first_character.add(
          {.pieces = {{units[at].words.front().term, rewrite::Piece::Match::variants}}, .first = at, .last = at});
      std::ranges::move(std::move(first_character).take(), std::back_inserter(expansions));
    }
    complete = stats.stats_request() == nullptr;
    if (!complete) stats.accept(as_if_all_existed(*stats.stats_request()));
  }

  Needs needs;
  const bool needs_all = request.match == rewrite::WordMatch::all;
  for (std::size_t at = 0; at < units.size(); ++at) {
    if (units[at].excluded || (needs_all && units[at].stop_word) || rewrite::is_repeated(units, at)) continue;
    if (needs_all || needs.empty()) needs.emplace_back();
    for (const rewrite::Expansion& expansion : expansions) {
      const auto covered = std::span(units).subspan(expansion.first, expansion.last - expansion.first + 1);
      if (std::ranges::any_of(covered, [&](const Unit& unit) { return rewrite::same_clause(unit, units[at]); })) {
        add_expansion(expansion, needs.back());
      }
    }
    make_distinct(needs.back());
  }
  return needs;
}

/// Each lookup finds just its own text.
TermStats FeatureExtractor::as_if_all_existed(const TermStatsRequest& request) const {
  TermStats stats;
  for (std::uint32_t lookup = 0; lookup < request.lookups.size() && !fields_.empty(); ++lookup) {
    if (request.lookups[lookup].kind == TermLookup::Kind::splits) {
      add_splits(lookup, request.lookups[lookup].text, stats);
    } else {
      stats.found_terms.push_back({lookup, fields_.front(), request.lookups[lookup].text, 1});
    }
  }
  return stats;
}

/// Leaves out those that add no feature.
void FeatureExtractor::add_splits(std::uint32_t lookup, std::string_view word, TermStats& stats) const {
  std::vector<Feature> known;
  for (std::size_t cut = 1; cut < word.size(); ++cut) {
    if (!analysis::starts_character(word[cut])) continue;
    const std::size_t count = known.size();
    add_stems(word.substr(0, cut), word.substr(cut), known);
    make_distinct(known);
    if (known.size() > count)
      stats.found_terms.push_back({lookup, fields_.front(), std::string(word).insert(cut, " "), 1});
  }
}

/// A document needs each of its pieces, of which the longest is likely the rarest.
void FeatureExtractor::add_expansion(const rewrite::Expansion& expansion, std::vector<Feature>& clause) {
  const rewrite::Piece& piece = *std::ranges::max_element(
      expansion.pieces, {}, [](const rewrite::Piece& one) { return one.found_terms.front().text.size(); });
  for (const FoundTerm& found : piece.found_terms) {
    const std::string_view text = found.text;
    const std::size_t space = analysis::is_hidden(text) ? std::string_view::npos : text.find(' ');
    if (piece.match == rewrite::Piece::Match::prefix) {
      needs_prefixes_ = true;
      clause.push_back(prefix_feature(text));
    } else if (space == std::string_view::npos) {
      add_stems("", text, clause);
    } else {
      add_stems(text.substr(0, space), text.substr(space + 1), clause);
    }
  }
}

void FeatureExtractor::add_stems(std::string_view before, std::string_view term, std::vector<Feature>& clause) const {
  for (const std::string& language : languages_) {
    clause.push_back(hash_term(std::string(before).append(analysis::Stemmer::of_this_thread(language).stem(term))));
  }
}

Needs FeatureExtractor::needs_of(const Filter& filter) const {
  Needs needs;
  if (filter.kind == Filter::Kind::all) {
    for (const Filter& child : filter.children) std::ranges::move(needs_of(child), std::back_inserter(needs));
  } else if (filter.kind == Filter::Kind::any) {
    needs.emplace_back();
    for (const Filter& child : filter.children) {
      const Needs either = needs_of(child);
      if (either.empty()) return {};
      std::ranges::copy(either.front(), std::back_inserter(needs.front()));
    }
  } else if (filter.kind == Filter::Kind::in || filter.kind == Filter::Kind::under) {
    const FieldIndex field = filter.field.field;
    if (filter.ignores_case() || (field != FieldRef::kKey && !has_value_features(collection_.fields[field]))) return {};
    needs.emplace_back();
    for (const Scalar& value : filter.values) {
      const auto* integer = std::get_if<std::int64_t>(&value);
      const auto* text = std::get_if<std::string>(&value);
      if (integer == nullptr && (text == nullptr || text->empty())) return {};
      needs.front().push_back(value_feature(field, integer != nullptr ? integer_key(*integer) : *text));
    }
  }
  return needs;
}

bool FeatureExtractor::has_typed_words(const rewrite::TextRequest& request, const DocumentFeatures& document) const {
  if (languages_.size() != 1) return false;
  const std::vector<Unit> units = rewrite::parse_units(request);
  analysis::Stemmer& stemmer = analysis::Stemmer::of_this_thread(languages_.front());
  const auto is_there = [&](const Unit& unit) {
    const rewrite::Word& word = unit.words.front();
    return unit.is_plain() && !unit.prefix && !unit.starred && unit.words.size() == 1 &&
           word.kind < analysis::TokenKind::character &&
           std::ranges::binary_search(document.stems, hash_term(stemmer.stem(word.term)));
  };
  return !units.empty() && std::ranges::all_of(units, is_there);
}

}  // namespace freshet::percolate
