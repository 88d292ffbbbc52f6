#pragma once

#include <string>
#include <string_view>

#include "searchnode/execute/deadline.h"
#include "searchnode/query/text_plan.h"

namespace freshet::api {

struct HighlightStyle {
  std::string_view open = "<mark>";
  std::string_view close = "</mark>";
  bool escape_html = true;  ///< of the text; the tags are written as they are
};

/// Appends `text` as HTML.
void append_escaped(std::string_view text, std::string& out);

/// Appends all of `text`, or for an `html` field what is visible of it, to `out`, with tags around the characters that
/// `plan` matches. Returns how many of the plan's clauses were found, excluded ones aside. Any thread may call it.
std::size_t highlight(const TextPlan& plan, const Field& field, std::string_view text, const HighlightStyle& style,
                      std::string& out, execute::Deadline& deadline);

/// Without a deadline.
inline std::size_t highlight(const TextPlan& plan, const Field& field, std::string_view text,
                             const HighlightStyle& style, std::string& out) {
  execute::Deadline never;
  return highlight(plan, field, text, style, out, never);
}

}  // namespace freshet::api
