#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/quantities.h"
#include "searchnode/rewrite/text_request.h"

namespace freshet::rewrite {

struct Spelling {
  std::string term;
  double weight = 1;  ///< against the word as it was typed
};

/// One position of a query.
struct Word {
  std::string term;
  analysis::TokenKind kind = analysis::TokenKind::word;
  bool attached = false;                     ///< to the word before it
  std::string core = {};                     ///< its longest part without apostrophes or signs, if it has any
  std::vector<Spelling> spellings = {};      ///< what else it may have been meant for
  std::vector<std::string> beginnings = {};  ///< the same for an unfinished word
  std::string spelled_out = {};              ///< `mueller` for `Müller`
  const analysis::Measure* mark = nullptr;   ///< inches for `27"`
  std::uint32_t begin = 0;                   ///< the bytes of `q`, [begin, end)
  std::uint32_t end = 0;
  bool after_ampersand = false;
  bool unknown_beginning = false;  ///< unfinished, and no term starts like it
  bool composing = false;          ///< a character that is still being typed
  bool cut_off = false;            ///< the second half of what was typed as one word; both have its place in `q`

  std::string_view typed(std::string_view q) const { return q.substr(begin, end - begin); }
  bool has_signs() const { return term.ends_with('+') || term.ends_with('#'); }
};

/// Words that must stand together, as in `shoes`, `wh-1000xm4` or `"red shoes"`. Becomes one clause.
struct Unit {
  std::vector<Word> words = {};  ///< never empty
  bool quoted = false;
  bool excluded = false;
  bool prefix = false;     ///< the last word may be unfinished
  bool starred = false;    ///< and is meant letter by letter, as in `run*`
  bool stop_word = false;  ///< raises the score where it stands, and a document may lack it

  bool is_plain() const { return !quoted && !excluded; }
};

/// Whether two units make the same clause.
bool same_clause(const Unit& a, const Unit& b);
bool is_repeated(std::span<const Unit> units, std::size_t at);

/// Whether the request asks for every document. One that has no units and is not blank, such as `+++`, finds none.
bool is_blank(const TextRequest& request);

/// Reads `q`. There is no wrong syntax: a sign that makes no sense as an operator is punctuation. Throws
/// `TextLimitError`.
std::vector<Unit> parse_units(const TextRequest& request);

}  // namespace freshet::rewrite
