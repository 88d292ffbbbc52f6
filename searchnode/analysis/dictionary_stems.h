#pragma once

#include <string>
#include <string_view>

#include "searchnode/analysis/hunspell.h"

// Stems for languages that Snowball lacks.
namespace freshet::analysis {

/// For Polish, Czech and Ukrainian: the dictionary's lemma without its last vowels. Where a form has two lemmas, they
/// seldom differ in more.
std::string slavic_stem(const Hunspell& dictionary, std::string_view term);

/// Drops the prepositions and articles that Hebrew writes as prefixes, and the endings of number and gender.
std::string hebrew_stem(const Hunspell& dictionary, std::string_view term);

}  // namespace freshet::analysis
