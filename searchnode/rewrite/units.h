#pragma once

#include <string>
#include <vector>

#include "searchnode/analysis/analyzer.h"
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

  bool unknown_beginning = false;  ///< unfinished, and no term starts like it

  bool has_signs() const { return term.ends_with('+') || term.ends_with('#'); }
};

/// Words that must stand together, as in `shoes`, `wh-1000xm4` or `"red shoes"`. Becomes one clause.
struct Unit {
  std::vector<Word> words = {};  ///< never empty
  bool quoted = false;
  bool excluded = false;
  bool prefix = false;   ///< the last word may be unfinished
  bool starred = false;  ///< and is meant letter by letter, as in `run*`

  bool is_plain() const { return !quoted && !excluded; }
};

/// Whether the request asks for every document. One that has no units and is not blank, such as `+++`, finds none.
bool is_blank(const TextRequest& request);

/// Reads `q`. There is no wrong syntax: a sign that makes no sense as an operator is punctuation. Throws
/// `TextLimitError`.
std::vector<Unit> parse_units(const TextRequest& request);

}  // namespace freshet::rewrite
