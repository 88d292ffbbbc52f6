#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/glyphs.h"
#include "searchnode/analysis/utf8.h"

namespace freshet::analysis {

/// The rules that cut one row of glyphs into tokens. Places are counted in glyphs, ranges are [from, to).
template <typename Glyphs>
class Tokenizer {
 public:
  /// Appends to `tokens`. Their terms point into `glyphs` or, where they had to be put together, into `composed`.
  Tokenizer(const Glyphs& glyphs, std::vector<Token>& tokens, std::deque<std::string>& composed)
      : glyphs_(glyphs), tokens_(tokens), composed_(composed) {}

  void run() {
    for (std::uint32_t at = 0; at < glyphs_.size();) {
      const GlyphKind kind = glyphs_.kind(at);
      if (kind == GlyphKind::punctuation) {
        ++at;
      } else if (kind == GlyphKind::letter) {
        at = word(at);
      } else if (kind == GlyphKind::digit) {
        at = number(at);
      } else {
        at = character(at);
      }
    }
    end_chain();
  }

 private:
  static constexpr std::uint32_t kMaxPluses = 3;

  bool is(std::uint32_t at, char c) const { return glyphs_.first_byte(at) == c; }
  bool is(std::uint32_t at, GlyphKind kind) const { return glyphs_.kind(at) == kind; }
  bool digit_after(std::uint32_t at, char c) const { return is(at, c) && is(at + 1, GlyphKind::digit); }
  bool digit_before(std::uint32_t at, char c) const { return at >= 2 && is(at - 1, c) && is(at - 2, GlyphKind::digit); }

  template <typename What>
  std::uint32_t skip(std::uint32_t at, What what) const {
    while (is(at, what)) ++at;
    return at;
  }

  /// `men's` is one word, with `men` laid over it; so is `l'homme`, with `homme`.
  std::uint32_t word(std::uint32_t from) {
    const std::uint32_t first_part_end = skip(from, GlyphKind::letter);
    std::uint32_t letters_end = first_part_end;
    while ((is(letters_end, '\'') || is(letters_end, '`')) && is(letters_end + 1, GlyphKind::letter) &&
           letters_end - from < kMaxTermBytes) {
      letters_end = skip(letters_end + 1, GlyphKind::letter);
    }
    if (letters_end == first_part_end) return with_signs(TokenKind::word, from, letters_end);

    std::string& whole = composed_.emplace_back(glyphs_.folded(from, letters_end));
    std::erase_if(whole, [](char c) { return c == '\'' || c == '`'; });
    add(TokenKind::word, whole, from, letters_end);
    for (std::uint32_t part = from, end = 0; part < letters_end; part = end + 1) {
      end = skip(part, GlyphKind::letter);
      if (end - part > 1) overlay(part, end);
    }
    return letters_end;
  }

  /// Keeps the signs of `c++`, `c#` and `s21+`. All but a single letter are also found without them.
  std::uint32_t with_signs(TokenKind kind, std::uint32_t from, std::uint32_t to) {
    const bool single_letter = kind == TokenKind::word && to - from == 1;
    const std::uint32_t end = single_letter && is(to, '#') ? to + 1 : skip(to, '+');
    const std::uint32_t signs = end - to;
    const bool joins_two_words = signs == 1 && (is(end, GlyphKind::letter) || is(end, GlyphKind::digit));
    if (signs == 0 || signs > kMaxPluses || joins_two_words) {
      add(kind, glyphs_.folded(from, to), from, to);
      return to;
    }
    add(kind, glyphs_.folded(from, end), from, end);
    if (!single_letter) overlay(from, to);
    return end;
  }

  std::uint32_t number(std::uint32_t from) {
    const std::uint32_t digits_end = skip(from, GlyphKind::digit);
    if (const std::uint32_t end = fraction_end(from, digits_end); end != digits_end) {
      add(TokenKind::number, glyphs_.folded(from, end), from, end);
      return end;
    }
    const std::uint32_t whole_end = thousands_end(from, digits_end);
    const std::uint32_t end = decimals_end(from, whole_end);
    const bool bare_point =
        from >= 1 && is(from - 1, '.') && (from == 1 || (is(from - 2, GlyphKind::punctuation) && !is(from - 2, '.')));
    if (end == digits_end && !bare_point) return with_signs(TokenKind::number, from, end);

    std::string& term = composed_.emplace_back(bare_point ? "0." : "");
    for (std::uint32_t at = from; at < end; ++at) {
      if (!is(at, ',')) {
        term += glyphs_.first_byte(at);
      } else if (at >= whole_end) {
        term += '.';
      }
    }
    add(TokenKind::number, term, bare_point ? from - 1 : from, end);
    return end;
  }

  /// `3/8` is a fraction. `34/32`, `2001/2002` and `1/2/2003` are several numbers.
  std::uint32_t fraction_end(std::uint32_t from, std::uint32_t slash) const {
    if (!digit_after(slash, '/') || digit_before(from, '/')) return slash;
    const std::uint32_t end = skip(slash + 1, GlyphKind::digit);
    const std::string_view above = glyphs_.folded(from, slash);
    const std::string_view below = glyphs_.folded(slash + 1, end);
    const bool proper = below.size() <= 2 && std::pair(above.size(), above) < std::pair(below.size(), below);
    return proper && !digit_after(end, '/') && !digit_after(end, '.') ? end : slash;
  }

  std::uint32_t thousands_end(std::uint32_t from, std::uint32_t end) const {
    if (end - from > 3 || is(from, '0')) return end;
    while (digit_after(end, ',') && skip(end + 1, GlyphKind::digit) == end + 4) end += 4;
    return end;
  }

  /// Takes in `.5`, the `.2.3` of a version, or a decimal comma that is not one of a list.
  std::uint32_t decimals_end(std::uint32_t from, std::uint32_t end) const {
    if (digit_after(end, ',') && !digit_before(from, ',')) {
      const std::uint32_t last = skip(end + 1, GlyphKind::digit);
      const bool listed = digit_after(last, ',') || digit_after(last, '/') || digit_after(last, '.');
      if (!listed && (last - end <= 3 || glyphs_.folded(from, end) == "0")) return last;
    }
    while (digit_after(end, '.')) end = skip(end + 1, GlyphKind::digit);
    return end;
  }

  std::uint32_t character(std::uint32_t at) {
    const bool unspaced = is(at, GlyphKind::unspaced);
    add(unspaced ? TokenKind::character : TokenKind::symbol, glyphs_.folded(at, at + 1), at, at + 1);
    if (unspaced && is(at + 1, GlyphKind::unspaced)) overlay(at, at + 2);
    return at + 1;
  }

  bool attaches(TokenKind kind, std::uint32_t from) const {
    if (tokens_.empty() || from > previous_end_ + 1) return false;
    const TokenKind previous = tokens_.back().kind;
    if (kind >= TokenKind::character || previous >= TokenKind::character) {
      return kind == TokenKind::character && previous == kind && from == previous_end_;
    }
    if (from == previous_end_) return true;
    const std::string_view joints = kind == TokenKind::number && previous == kind ? "-_/:" : "-_&.'";
    return joints.find(glyphs_.first_byte(previous_end_)) != std::string_view::npos;
  }

  static std::string_view shortened(std::string_view term) {
    return term.size() <= kMaxTermBytes ? term : truncated(term, kMaxTermBytes);
  }

  void add(TokenKind kind, std::string_view term, std::uint32_t from, std::uint32_t to) {
    const bool attached = attaches(kind, from);
    if (!attached || kind != TokenKind::word) end_chain();
    if (kind == TokenKind::word && chain_words_++ == 0) chain_start_ = tokens_.size();
    tokens_.push_back({shortened(term), positions_++, glyphs_.begin(from), glyphs_.end(to - 1), kind, false, attached});
    previous_end_ = to;
  }

  void overlay(std::uint32_t from, std::uint32_t to) {
    Token token = tokens_.back();
    token.term = shortened(glyphs_.folded(from, to));
    for (auto other = tokens_.rbegin(); other != tokens_.rend() && other->position == token.position; ++other) {
      if (other->term == token.term) return;
    }
    token.begin = glyphs_.begin(from);
    token.end = glyphs_.end(to - 1);
    token.overlay = true;
    tokens_.push_back(token);
  }

  /// Lays `usa` over `u.s.a.` and `rocknroll` over `rock-n-roll`. The planner joins and splits two parts by itself.
  void end_chain() {
    if (std::exchange(chain_words_, 0) < 3) [[likely]] {
      return;
    }
    Token token = tokens_[chain_start_];
    std::string& joined = composed_.emplace_back();
    for (const Token& part : std::span(tokens_).subspan(chain_start_)) {
      if (part.overlay) continue;
      joined += part.term;
      token.end = part.end;
    }
    if (joined.size() > kMaxTermBytes) return;
    token.term = joined;
    token.overlay = true;
    tokens_.insert(tokens_.begin() + static_cast<std::ptrdiff_t>(chain_start_ + 1), token);
  }

  const Glyphs& glyphs_;
  std::vector<Token>& tokens_;
  std::deque<std::string>& composed_;
  std::uint32_t positions_ = 0;
  std::uint32_t previous_end_ = 0;
  std::size_t chain_start_ = 0;  ///< the first of the attached words that end `tokens_`
  std::size_t chain_words_ = 0;
};

}  // namespace freshet::analysis
