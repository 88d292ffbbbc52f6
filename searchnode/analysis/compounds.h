#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "searchnode/analysis/language.h"

namespace freshet::analysis {

/// Whether the language writes its compounds as one word.
bool has_compounds(const Language& language);

/// Where a term is parted into a modifier and the head that it ends in, as `leder|jacke`: ascending byte offsets, and
/// none if it is no compound. The language `has_compounds`.
std::vector<std::size_t> compound_cuts(const Language& language, std::string_view term);

}  // namespace freshet::analysis
