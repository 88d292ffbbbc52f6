#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/text_plan.h"

namespace freshet::api {

/// How a request wants matches shown.
struct Tags {
  std::string open = "<em>";
  std::string close = "</em>";
  std::string ellipsis = "…";

  /// Tags that are HTML go into a page as they are, so the text around them is escaped. The widgets send placeholders
  /// instead, and do the escaping themselves.
  bool are_html() const { return open.find('<') != std::string::npos; }
};

/// A text with the places where a plan matches it. `plan`, `field` and `tags` must outlive it.
class MarkedText {
 public:
  MarkedText(const TextPlan& plan, const Field& field, std::string_view text, const Tags& tags,
             execute::Deadline& deadline);

  /// `none`, `partial` or `full`: how many of the query's words it has.
  std::string_view match_level() const;
  bool matches_all() const { return plan_.clauses.empty() || match_level() == "full"; }
  /// Whether every word of the text is marked.
  bool is_fully_marked() const;
  /// The marked stretches, without repeats.
  std::vector<std::string_view> matched_words() const;

  std::string whole() const { return with_tags(marked_); }
  /// The best passage of so many words; of 0, all.
  std::string snippet(std::size_t words) const;

 private:
  std::string with_tags(std::string_view marked) const;

  const TextPlan& plan_;
  const Field& field_;
  const Tags& tags_;
  execute::Deadline deadline_;
  std::string marked_;  ///< with two bytes that UTF-8 never uses in place of the tags
  std::size_t clauses_found_;
};

/// Matches a text in which each word of `typed` begins a word. Throws `TextLimitError`, which names `label`.
TextPlan plan_of_beginnings(std::string_view label, std::string_view typed);

}  // namespace freshet::api
