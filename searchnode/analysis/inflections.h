#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::analysis {

/// Appends what may be other forms of a term that its stemmer misses: `knives` for `knife`, `luces` for `luz`, and the
/// other way round. Most are no words, and are simply found in no document. `code` is a language's.
void add_inflections(std::string_view code, std::string_view term, std::vector<std::string>& forms);

/// A hash of the lists from WordNet that this program was built with.
std::uint32_t english_nouns_checksum();

}  // namespace freshet::analysis
