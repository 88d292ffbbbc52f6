#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/schema/schema.h"
#include "searchnode/analysis/analyzer.h"

namespace freshet::analysis {

class Language;

/// Gives the terms by which a field's text is found: the analyzer's, and laid over them what a query could not work out
/// from those, such as `9783161484100` over `978-3-16-148410-0`. See also hidden_terms.h. Not thread-safe.
class FieldAnalyzer {
 public:
  /// For callers that are done with the tokens before they analyse a field again.
  static FieldAnalyzer& of_this_thread();

  /// As `Analyzer::analyze`. The text of an `html` field must be its `visible_text`.
  std::span<const Token> analyze(const Field& field, std::string_view text);

 private:
  void overlay(const Token& first, const Token& last, std::string_view term);
  std::string_view between(const Token& left, const Token& right) const;
  bool is_next_to(std::size_t left, std::size_t right) const;

  void add_word_overlays(const Token& word);
  void add_compound_parts(const Token& word);
  void add_quantities(std::size_t at);
  std::size_t add_serial_numbers(std::size_t first);
  void add_serial_number(std::size_t first, std::size_t end);
  std::size_t add_suffixes(std::size_t first);
  std::span<const Token> merged(std::span<const Token> tokens);

  Analyzer analyzer_;
  Analyzer respeller_;
  const Language* language_ = nullptr;
  std::string_view text_;
  std::vector<const Token*> words_;  ///< by position
  std::vector<Token> overlays_;
  std::deque<std::string> overlay_terms_;
  std::vector<Token> merged_;
  std::map<const Language*, std::unordered_map<std::string, std::vector<std::string>>> known_compounds_;
};

}  // namespace freshet::analysis
