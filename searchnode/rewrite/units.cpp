#include "searchnode/rewrite/units.h"

#include <algorithm>
#include <array>

#include "searchnode/analysis/scripts.h"
#include "searchnode/analysis/word_breaks.h"
#include "searchnode/query/term_stats.h"

namespace freshet::rewrite {
namespace {

constexpr auto kSpaces = std::to_array<std::string_view>({" ", "\t", "\n", "\r", "\u00A0", "\u202F", "\u3000"});
constexpr auto kQuotes = std::to_array<std::string_view>({"\"", "“", "”", "„", "«", "»", "＂"});

/// Removes one of `signs` from the front of `text`, if it is there.
bool take(std::string_view& text, std::span<const std::string_view> signs) {
  const auto found = std::ranges::find_if(signs, [&](std::string_view sign) { return text.starts_with(sign); });
  if (found != signs.end()) text.remove_prefix(found->size());
  return found != signs.end();
}

/// The length of `text` before the first of `signs`.
std::size_t length_before(std::string_view text, std::span<const std::string_view> signs) {
  std::size_t length = text.size();
  for (const std::string_view sign : signs) length = std::min(length, text.find(sign));
  return length;
}

/// A stretch of `q` to which the same operators apply.
struct Passage {
  std::string_view text;
  bool quoted = false;
  bool excluded = false;
  bool prefix = false;
};

/// A quote opens a phrase only at the start of a word and if another quote follows, so that `27" monitor` is two words.
Passage take_passage(std::string_view& rest) {
  Passage passage;
  passage.excluded = rest.starts_with('-') && !rest.starts_with("--");
  if (passage.excluded) rest.remove_prefix(1);
  std::string_view inside = rest;
  passage.quoted = take(inside, kQuotes) && length_before(inside, kQuotes) < inside.size();
  if (passage.quoted) rest = inside;
  passage.text = rest.substr(0, length_before(rest, passage.quoted ? kQuotes : kSpaces));
  rest.remove_prefix(passage.text.size());
  if (passage.quoted) take(rest, kQuotes);
  passage.prefix = passage.text.ends_with('*') || rest.starts_with('*');
  return passage;
}

/// Appends `run`, which is all characters, as one unit for each of its words.
void append_cut(Unit run, std::vector<Unit>& units) {
  std::string joined;
  for (const Word& word : run.words) joined += word.term;
  const std::vector<std::size_t> cuts = analysis::word_breaks(joined);
  std::size_t offset = 0;
  for (Word& word : run.words) {
    if (offset == 0 || std::ranges::binary_search(cuts, offset)) units.emplace_back();
    offset += word.term.size();
    units.back().words.push_back(std::move(word));
  }
}

void cut_into_words(std::vector<Unit>& units) {
  const auto is_long_run = [](const Unit& unit) {
    return unit.is_plain() && unit.words.size() >= 4 && unit.words.front().kind == analysis::TokenKind::character;
  };
  if (std::ranges::none_of(units, is_long_run)) return;
  std::vector<Unit> cut;
  for (Unit& unit : units) {
    if (is_long_run(unit)) {
      append_cut(std::move(unit), cut);
    } else {
      cut.push_back(std::move(unit));
    }
  }
  units = std::move(cut);
}

/// `text` is the part of `q` that gave the token.
Word word_of(const analysis::Token& token, std::string_view text, std::string_view q) {
  const auto offset = static_cast<std::uint32_t>(text.data() - q.data());
  return {
      .term = std::string(token.term),
      .kind = token.kind,
      .attached = token.attached,
      .mark = token.kind == analysis::TokenKind::number ? analysis::Measures::marked(text.substr(token.end)) : nullptr,
      .begin = offset + token.begin,
      .end = offset + token.end,
      .after_ampersand = token.attached && token.begin > 0 && text[token.begin - 1] == '&'};
}

void spell_out_umlauts(Word& word, std::string_view q) {
  if (word.kind != analysis::TokenKind::word || word.end - word.begin <= word.term.size()) return;
  const std::span<const analysis::Token> tokens =
      analysis::Analyzer::of_this_thread().analyze(analysis::with_umlauts_spelled_out(word.typed(q)));
  if (!tokens.empty()) word.spelled_out = tokens.front().term;
}

/// As `olio` does in `dell'olio`, and neither `s` in `men's` nor `da` in `İzmir'da`.
bool follows_elision(std::string_view part, std::string_view term) {
  return part.size() > 2 && term.ends_with(part) && std::string_view("aeiouh").find(part.front()) != part.npos;
}

/// Returns how many words the passage has.
std::size_t append_units(const Passage& passage, std::string_view q, std::vector<Unit>& units) {
  const std::span<const analysis::Token> tokens = analysis::Analyzer::of_this_thread().analyze(passage.text);
  const bool one_unit = passage.quoted || passage.excluded;
  for (const analysis::Token& token : tokens) {
    if (token.overlay) {
      Word& word = units.back().words.back();
      const bool is_better = token.term.size() > word.core.size() || follows_elision(token.term, word.term);
      if (token.term.size() < word.term.size() && is_better) word.core = token.term;
      continue;
    }
    if (token.position == 0 || !(one_unit || token.attached)) {
      units.push_back({.quoted = passage.quoted, .excluded = passage.excluded});
    }
    units.back().words.push_back(word_of(token, passage.text, q));
  }
  if (passage.prefix && !tokens.empty()) units.back().prefix = units.back().starred = true;
  return position_count(tokens);
}

void check_limit(std::size_t size, std::size_t limit, const char* what) {
  if (size > limit) {
    throw TextLimitError("q has " + std::to_string(size) + " " + what + ", and the limit is " + std::to_string(limit));
  }
}

}  // namespace

bool same_clause(const Unit& a, const Unit& b) {
  return a.quoted == b.quoted && a.excluded == b.excluded && a.prefix == b.prefix && a.stop_word == b.stop_word &&
         std::ranges::equal(a.words, b.words, {}, &Word::term, &Word::term);
}

bool is_repeated(std::span<const Unit> units, std::size_t at) {
  return std::ranges::any_of(units.first(at), [&](const Unit& other) { return same_clause(other, units[at]); });
}

bool is_blank(const TextRequest& request) {
  std::string_view rest = request.q;
  while (take(rest, kSpaces) || (request.operators && take(rest, std::array{std::string_view("*")}))) {
  }
  return rest.empty();
}

std::vector<Unit> parse_units(const TextRequest& request) {
  check_limit(request.q.size(), kMaxQueryBytes, "bytes");
  std::vector<Unit> units;
  std::size_t words = 0;
  if (request.operators) {
    for (std::string_view rest = request.q; !rest.empty();) {
      if (!take(rest, kSpaces)) words += append_units(take_passage(rest), request.q, units);
    }
  } else {
    words = append_units({.text = request.q}, request.q, units);
  }
  check_limit(words, kMaxQueryTokens, "words");
  if (request.prefix && !units.empty() && units.back().is_plain()) units.back().prefix = true;
  for (Unit& unit : units) {
    for (Word& word : unit.words) spell_out_umlauts(word, request.q);
    Word& last = unit.words.back();
    last.composing =
        unit.prefix && last.kind == analysis::TokenKind::character && (unit.starred || last.end == request.q.size());
    // Characters are found inside words anyway, and an emoji has no continuation.
    unit.prefix = unit.prefix && last.kind < analysis::TokenKind::character;
  }
  cut_into_words(units);
  return units;
}

}  // namespace freshet::rewrite
