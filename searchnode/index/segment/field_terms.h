#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "common/schema/update.h"
#include "searchnode/analysis/field_analyzer.h"

namespace freshet::index {

/// Calls `visit` with each text in a value that `q` searches: its visible text, its elements or its members' values.
void for_each_searched_text(const Field& field, const Value& value, const std::function<void(std::string_view)>& visit);

/// Calls `visit(term, position)` for a value of a field that has terms, and returns its length.
template <typename Visit>
std::uint32_t for_each_term(const Field& field, const Value& value, Visit visit) {
  // Keeps a phrase from reaching across two values.
  constexpr std::uint32_t kPositionsBetweenValues = 8;
  std::uint32_t length = 0;
  std::uint32_t start = 0;
  const auto analyze = [&](std::string_view text) {
    const std::span<const analysis::Token> tokens = analysis::FieldAnalyzer::of_this_thread().analyze(field, text);
    for (const analysis::Token& token : tokens) visit(token.term, start + token.position);
    length += position_count(tokens);
    start += position_count(tokens) + kPositionsBetweenValues;
  };
  for_each_searched_text(field, value, std::cref(analyze));
  return length;
}

}  // namespace freshet::index
