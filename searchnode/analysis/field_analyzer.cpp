#include "searchnode/analysis/field_analyzer.h"

#include <algorithm>
#include <iterator>
#include <tuple>
#include <utility>

#include "searchnode/analysis/compounds.h"
#include "searchnode/analysis/hidden_terms.h"
#include "searchnode/analysis/language.h"
#include "searchnode/analysis/numbers.h"
#include "searchnode/analysis/scripts.h"
#include "searchnode/analysis/stemmer.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {
namespace {

constexpr std::size_t kMaxKnownCompounds = 100'000;

}  // namespace

FieldAnalyzer& FieldAnalyzer::of_this_thread() {
  thread_local FieldAnalyzer analyzer;
  return analyzer;
}

std::span<const Token> FieldAnalyzer::analyze(const Field& field, std::string_view text) {
  if (language_ == nullptr || language_->name() != field.language) language_ = &Language::named(field.language);
  text_ = text;
  words_.clear();
  overlays_.clear();
  overlay_terms_.clear();
  const std::span<const Token> tokens = analyzer_.analyze(text);
  for (const Token& token : tokens) {
    if (!token.overlay) words_.push_back(&token);
  }
  for (std::size_t at = 0, serial_end = 0; at < words_.size(); ++at) {
    const Token& word = *words_[at];
    if (word.kind == TokenKind::word) {
      add_word_overlays(word);
    } else if (word.kind == TokenKind::number) {
      if (const std::string_view bare = without_padding(word.term); bare != word.term) overlay(word, word, bare);
      add_quantities(at);
      if (at >= serial_end) serial_end = add_serial_numbers(at);
    } else if (const std::string keys = keystrokes_of(word.term); !keys.empty()) {
      overlay(word, word, hidden_term(Hidden::keystrokes, keys));
    }
  }
  for (std::size_t at = 0; field.infix && at < words_.size();) at = add_suffixes(at);
  return overlays_.empty() ? tokens : merged(tokens);
}

void FieldAnalyzer::overlay(const Token& first, const Token& last, std::string_view term) {
  Token& token = overlays_.emplace_back(first);
  token.term = overlay_terms_.emplace_back(truncated(term, kMaxTermBytes));
  token.end = last.end;
  token.overlay = true;
}

/// Two tokens may come from one character, such as `㎖`.
std::string_view FieldAnalyzer::between(const Token& left, const Token& right) const {
  return right.begin <= left.end ? "" : text_.substr(left.end, right.begin - left.end);
}

/// Whether there is a word at `right`, with no more than a space or a hyphen before it.
bool FieldAnalyzer::is_next_to(std::size_t left, std::size_t right) const {
  if (right >= words_.size()) return false;
  const std::string_view gap = between(*words_[left], *words_[right]);
  return words_[right]->attached || gap == " " || gap == "\u00A0" || gap == "\u202F" || gap == "\u2009";
}

void FieldAnalyzer::add_word_overlays(const Token& word) {
  if (has_compounds(*language_)) add_compound_parts(word);
  // A word that has lost an umlaut or a half space has become shorter.
  if (word.end - word.begin <= word.term.size()) return;
  const std::string_view written = text_.substr(word.begin, word.end - word.begin);
  if (const std::string parted = with_half_spaces_widened(written); !parted.empty()) {
    for (const Token& part : respeller_.analyze(parted)) overlay(word, word, part.term);
  }
  const std::string spelled = language_->spells_out_umlauts() ? with_umlauts_spelled_out(written) : "";
  if (spelled.empty()) return;
  if (const std::span<const Token> tokens = respeller_.analyze(spelled); !tokens.empty()) {
    overlay(word, word, tokens.front().term);
  }
}

void FieldAnalyzer::add_compound_parts(const Token& word) {
  auto& known = known_compounds_[language_];
  if (known.size() >= kMaxKnownCompounds) known.clear();
  const auto [entry, added] = known.try_emplace(std::string(word.term));
  if (added) {
    Stemmer& stemmer = Stemmer::of_this_thread(language_->name());
    for (const std::size_t cut : compound_cuts(*language_, word.term)) {
      entry->second.push_back(hidden_term(Hidden::modifier, stemmer.stem(word.term.substr(0, cut))));
      entry->second.push_back(hidden_term(Hidden::head, stemmer.stem(word.term.substr(cut))));
    }
  }
  for (const std::string& part : entry->second) overlay(word, word, part);
}

void FieldAnalyzer::add_quantities(std::size_t at) {
  const Token& number = *words_[at];
  const Token* last = &number;
  const Measure* measure = Measures::marked(text_.substr(number.end, 8));
  if (measure == nullptr) {
    if (!is_next_to(at, at + 1)) return;
    const bool fluid = at + 2 < words_.size() && means_fluid(words_[at + 1]->term);
    last = words_[at + (fluid ? 2 : 1)];
    measure = language_->measures().named(last->term);
    if (measure == nullptr) return;
    if (is_next_to(at + 1, at + 2) && may_link_numbers(last->term, words_[at + 2]->term) &&
        language_->stop_words().has(last->term)) {
      return;
    }
  }
  const auto add = [&](const Token& first, std::string_view whole) {
    const std::string term = language_->measures().term_of(whole, number.term, *measure);
    if (!term.empty()) overlay(first, *last, term);
  };
  const bool mixed = at > 0 && is_mixed_number(words_[at - 1]->term, number.term) && is_next_to(at - 1, at);
  if (mixed) add(*words_[at - 1], words_[at - 1]->term);
  if (!mixed || !number.attached) add(number, "");
}

/// For the groups of digits from `first` on. Returns where they end.
std::size_t FieldAnalyzer::add_serial_numbers(std::size_t first) {
  if (!is_digit_group(words_[first]->term)) return first + 1;
  std::size_t end = first + 1;
  while (is_next_to(end - 1, end) && is_digit_group(words_[end]->term)) ++end;
  add_serial_number(first, end);
  if (end == first + 1) return end;
  // Where spaces part them, some may be other numbers: `Atlas 2 978-3-16-148410-0`, `4 006381 333931 500 ml`.
  for (std::size_t from = first, to = first + 1; to <= end; ++to) {
    if (to == end || !words_[to]->attached) add_serial_number(std::exchange(from, to), to);
  }
  if (words_[first]->attached) add_serial_number(first + 1, end);
  if (end < words_.size() && (words_[end]->attached || language_->measures().named(words_[end]->term) != nullptr)) {
    add_serial_number(first, end - 1);
  }
  return end;
}

void FieldAnalyzer::add_serial_number(std::size_t first, std::size_t end) {
  if (end == first + 1 && is_digits(words_[first]->term)) return;
  std::string digits;
  for (std::size_t at = first; at < end; ++at) append_bare(words_[at]->term, digits);
  const bool after_letters = words_[first]->attached && words_[first - 1]->kind == TokenKind::word;
  if (digits.size() <= kLongestSerialNumber && is_serial_number(digits, after_letters && words_[end - 1]->attached)) {
    overlay(*words_[first], *words_[end - 1], without_padding(digits));
  }
}

/// For the words that are written as one from `first` on. Returns where they end.
std::size_t FieldAnalyzer::add_suffixes(std::size_t first) {
  if (words_[first]->kind >= TokenKind::character) return first + 1;
  std::string whole;
  std::vector<std::size_t> owners;  // of each byte
  std::size_t end = first;
  do {
    append_bare(words_[end]->term, whole);
    owners.resize(whole.size(), end);
  } while (++end < words_.size() && words_[end]->attached);
  for (std::size_t from = 0; from < whole.size(); ++from) {
    const std::string_view suffix = truncated(std::string_view(whole).substr(from), kLongestInfixBytes);
    if (starts_character(whole[from]) && count_letters(suffix) >= kShortestInfix) {
      overlay(*words_[owners[from]], *words_[owners[from + suffix.size() - 1]], hidden_term(Hidden::suffix, suffix));
    }
  }
  return end;
}

std::span<const Token> FieldAnalyzer::merged(std::span<const Token> tokens) {
  const auto place = [](const Token& token) { return std::tuple(token.position, token.term); };
  std::ranges::sort(overlays_, {}, place);
  overlays_.erase(std::ranges::unique(overlays_, {}, place).begin(), overlays_.end());
  std::erase_if(overlays_, [&](const Token& added) {
    const auto there = std::ranges::equal_range(tokens, added.position, {}, &Token::position);
    return std::ranges::find(there, added.term, &Token::term) != there.end();
  });
  merged_.clear();
  std::ranges::merge(tokens, overlays_, std::back_inserter(merged_), {}, &Token::position, &Token::position);
  return merged_;
}

}  // namespace freshet::analysis
