#pragma once

#include <string>
#include <string_view>
#include <vector>

// The ways in which one word is written within a script, or in two that belong together.
namespace freshet::analysis {

/// Appends the term in the other kana, in simplified or traditional characters, or with the letters of a Persian or an
/// Arabic keyboard. The term is a word, a character or a pair of them.
void add_script_variants(std::string_view term, std::vector<std::string>& variants);

/// `Mueller` for `Müller` and `Aarhus` for `Århus`. Takes text as it was written, and is empty if it has no such
/// letter.
std::string with_umlauts_spelled_out(std::string_view written);

/// Persian sets the parts of a word apart with a zero-width non-joiner, which folding drops. Gives the word with spaces
/// in their place, and is empty if it has none.
std::string with_half_spaces_widened(std::string_view written);

/// The keys that type a Korean syllable or a lone consonant, on the usual keyboard. Empty for any other term.
std::string keystrokes_of(std::string_view character);
/// The syllable that is left if the last key of this one turns out to begin the next: `가` of `갑`. Empty if it cannot.
std::string without_last_consonant(std::string_view character);

}  // namespace freshet::analysis
