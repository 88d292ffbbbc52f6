#include "searchnode/api/response/highlighter.h"

#include <algorithm>
#include <vector>

#include "searchnode/analysis/field_analyzer.h"
#include "searchnode/analysis/html.h"

namespace freshet::api {
namespace {

/// A long text is analysed a window at a time. Windows overlap by more than a phrase, and the words near a cut are
/// left to the neighbour.
constexpr std::size_t kWindowBytes = 64 << 10;
constexpr std::size_t kWindowOverlap = 8 << 10;
constexpr std::uint32_t kWindowMargin = 1 << 10;
/// Up to here a text is marked without a pause, and so may use the thread's analyzer.
constexpr std::size_t kShortTextBytes = 1 << 10;

/// Bytes of the text, [begin, end).
struct Stretch {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

bool fills(const analysis::Token& token, const TextPlan::Slot& slot) {
  return std::ranges::any_of(slot.terms, [&](const std::string& term) {
    return slot.prefix ? token.term.starts_with(term) : token.term == term;
  });
}

const analysis::Token* token_for(const TextPlan::Slot& slot, std::uint32_t start,
                                 std::span<const analysis::Token> tokens) {
  for (const analysis::Token& token :
       std::ranges::equal_range(tokens, start + slot.offset, {}, &analysis::Token::position)) {
    if (fills(token, slot)) return &token;
  }
  return nullptr;
}

/// Adds every place where the slots are filled. The parts of one written word, such as `WH-1000XM4`, make one stretch.
void find_stretches(std::span<const TextPlan::Slot> slots, std::span<const analysis::Token> tokens,
                    std::vector<Stretch>& found) {
  for (const analysis::Token& first : tokens) {
    if (!fills(first, slots.front())) continue;
    const std::size_t before = found.size();
    found.push_back({first.begin, first.end});
    for (const TextPlan::Slot& slot : slots.subspan(1)) {
      const analysis::Token* token = token_for(slot, first.position, tokens);
      if (token == nullptr) {
        found.resize(before);
        break;
      }
      found.push_back({token->attached ? found.back().begin : token->begin, token->end});
    }
  }
}

std::span<const analysis::Token> tokens_in_window(analysis::FieldAnalyzer& analyzer, const Field& field,
                                                  std::string_view text, std::size_t from) {
  std::span<const analysis::Token> tokens = analyzer.analyze(field, text.substr(from, kWindowBytes));
  while (from > 0 && !tokens.empty() && tokens.front().begin < kWindowMargin) tokens = tokens.subspan(1);
  while (from + kWindowBytes < text.size() && !tokens.empty() && tokens.back().end > kWindowBytes - kWindowMargin) {
    tokens = tokens.first(tokens.size() - 1);
  }
  return tokens;
}

struct Marks {
  std::vector<Stretch> stretches;
  std::vector<bool> found;  ///< for each of the plan's clauses
};

Marks find_marks(const TextPlan& plan, const Field& field, std::string_view text, analysis::FieldAnalyzer& analyzer,
                 execute::Deadline& deadline) {
  Marks marks{.found = std::vector<bool>(plan.clauses.size())};
  execute::HeldMemory held(deadline);
  for (std::size_t from = 0; from == 0 || from + kWindowOverlap < text.size(); from += kWindowBytes - kWindowOverlap) {
    const std::span<const analysis::Token> tokens = tokens_in_window(analyzer, field, text, from);
    for (std::size_t place = 0; place < plan.clauses.size(); ++place) {
      const TextPlan::Clause& clause = plan.clauses[place];
      if (clause.role != TextPlan::Role::required && clause.role != TextPlan::Role::optional) continue;
      const std::size_t before = marks.stretches.size();
      for (const TextPlan::Alternative& alternative : clause.alternatives) {
        if (!alternative.slots.empty()) find_stretches(alternative.slots, tokens, marks.stretches);
        deadline.spend(tokens.size());
        held.grow_to(marks.stretches.size() * sizeof(Stretch));
      }
      for (Stretch& stretch : std::span(marks.stretches).subspan(before)) {
        stretch.begin += from;
        stretch.end += from;
        marks.found[place] = true;
      }
    }
    deadline.spend(std::min(kWindowBytes, text.size()));
  }
  return marks;
}

void append_text(std::string_view text, bool escape_html, std::string& out) {
  if (escape_html) {
    append_escaped(text, out);
  } else {
    out += text;
  }
}

void append_marked(std::string_view text, std::vector<Stretch> marks, const HighlightStyle& style, std::string& out) {
  std::ranges::sort(marks, {}, &Stretch::begin);
  std::size_t written = 0;
  for (std::size_t i = 0; i < marks.size();) {
    Stretch mark = marks[i];
    for (++i; i < marks.size() && marks[i].begin <= mark.end; ++i) mark.end = std::max(mark.end, marks[i].end);
    append_text(text.substr(written, mark.begin - written), style.escape_html, out);
    out += style.open;
    append_text(text.substr(mark.begin, mark.end - mark.begin), style.escape_html, out);
    out += style.close;
    written = mark.end;
  }
  append_text(text.substr(written), style.escape_html, out);
}

}  // namespace

void append_escaped(std::string_view text, std::string& out) {
  for (const char c : text) {
    // clang-format off
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      case '\'': out += "&#39;"; break;
      default: out += c;
    }
    // clang-format on
  }
}

std::size_t highlight(const TextPlan& plan, const Field& field, std::string_view text, const HighlightStyle& style,
                      std::string& out, execute::Deadline& deadline) {
  const std::string visible = field.html ? analysis::visible_text(text) : "";
  if (field.html) {
    deadline.spend(text.size());
    text = visible;
  }
  Marks marks;
  if (text.size() <= kShortTextBytes) {
    execute::Deadline never;
    marks = find_marks(plan, field, text, analysis::FieldAnalyzer::of_this_thread(), never);
    deadline.spend(text.size() * plan.clauses.size());
  } else if (!plan.clauses.empty()) {
    analysis::FieldAnalyzer analyzer;
    marks = find_marks(plan, field, text, analyzer, deadline);
  }
  append_marked(text, std::move(marks.stretches), style, out);
  return std::ranges::count(marks.found, true);
}

}  // namespace freshet::api
