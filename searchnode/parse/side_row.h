#pragma once

#include <cstddef>

#include "common/json/json_value.h"
#include "searchnode/rewrite/rules.h"
#include "searchnode/rewrite/synonyms.h"

/// Reads one row of a side table, as a JSON object. A member that is absent is null. Both readers throw
/// `std::runtime_error` with what is wrong, in words for whoever edits the table.
namespace freshet::parse {

inline constexpr std::size_t kMaxSynonymsInRow = 1000;
inline constexpr std::size_t kMaxHiddenByRule = 10'000;

rewrite::SynonymGroup read_synonym_row(const JsonValue& row);
/// Leaves `id` and `order` to the caller.
rewrite::Rule read_rule_row(const JsonValue& row, const Collection& collection);

}  // namespace freshet::parse
