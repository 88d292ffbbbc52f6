#pragma once

#include <string_view>

#include "searchnode/analysis/language.h"
#include "searchnode/rewrite/term_stats_cache.h"

/// How near the other forms of a word are to what was typed.
namespace freshet::rewrite {

/// Whether `form` has the stem of `word` but is another word: `floor` for `flooring`, and not `floorings`. Known only
/// for English, where a noun has no other forms than its plural.
bool is_derived(const analysis::Language& language, std::string_view word, std::string_view form);

/// Whether the catalogue clearly prefers another of these forms: shoppers type `rugs`, and titles say `rug`.
bool has_usual_form(const analysis::Language& language, std::string_view word, FoundTerms forms);

}  // namespace freshet::rewrite
