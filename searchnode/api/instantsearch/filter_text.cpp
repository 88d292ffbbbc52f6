#include <string>
#include <utility>

#include "searchnode/api/instantsearch/attribute.h"
#include "searchnode/api/instantsearch/filters.h"
#include "searchnode/parse/language/filter_parser.h"

namespace freshet::api::instantsearch {
namespace {

/// Recursive descent over:
///
///     any    = all {OR all}
///     all    = factor {AND factor}
///     factor = NOT factor | "(" any ")" | word ":" word [TO word] | word comparison word
///
/// A word is bare, or in quotes with backslash escapes, so SQL's tokens do not serve. NOT is carried down to the
/// conditions, where it can take in the documents that lack the attribute.
class FilterTextParser {
 public:
  FilterTextParser(std::string_view text, const parse::FieldNames& names) : text_(text), names_(names) {}

  Filter parse() {
    try {
      Filter filter = at_end() ? Filter{} : any(false, 0);
      if (!at_end()) {
        throw parse::ExpressionError("expected AND, OR or the end; a value with spaces takes quotes");
      }
      return filter;
    } catch (const parse::ExpressionError& error) {
      throw parse::ExpressionError("filters, position " + std::to_string(start_ + 1) + ": " + error.what());
    }
  }

 private:
  static constexpr std::string_view kSpaces = " \t\r\n";
  static constexpr std::string_view kWordEnds = " \t\r\n():<>=!";

  static Filter join(bool both, Filter a, Filter b) {
    return both ? parse::conjunction(std::move(a), std::move(b)) : parse::disjunction(std::move(a), std::move(b));
  }

  Filter any(bool negated, int depth) {
    Filter filter = all(negated, depth);
    while (accept_keyword("OR")) {
      filter = join(negated, std::move(filter), all(negated, depth));
    }
    return filter;
  }

  Filter all(bool negated, int depth) {
    Filter filter = factor(negated, depth);
    while (accept_keyword("AND")) {
      filter = join(!negated, std::move(filter), factor(negated, depth));
    }
    return filter;
  }

  Filter factor(bool negated, int depth) {
    if (depth > expression::kMaxNesting) {
      throw parse::ExpressionError("nested more than " + std::to_string(expression::kMaxNesting) + " levels deep");
    }
    if (accept_keyword("NOT")) {
      return factor(!negated, depth + 1);
    }
    if (!accept('(')) {
      return condition(negated);
    }
    Filter inner = any(negated, depth + 1);
    if (!accept(')')) {
      throw parse::ExpressionError("expected \")\"");
    }
    return inner;
  }

  Filter condition(bool negated) {
    if (++conditions_ > parse::kMaxConditions) {
      throw parse::ExpressionError("more than " + std::to_string(parse::kMaxConditions) + " conditions");
    }
    const Attribute attribute = find_attribute(names_, word("an attribute"));
    Filter filter = accept(':') ? after_colon(attribute) : comparison(attribute);
    return negated ? lacks(attribute, std::move(filter)) : std::move(filter);
  }

  Filter after_colon(const Attribute& attribute) {
    const std::string value = word("a value");
    const std::size_t value_start = start_;
    if (accept_keyword("TO")) {
      return has_number_between(attribute, value, word("a number"));
    }
    start_ = value_start;
    return has_value(attribute, value);
  }

  Filter comparison(const Attribute& attribute) {
    const std::optional<parse::Comparison> comparison =
        parse::comparison_of(take_until(text_.find_first_not_of("<>=!", next_)));
    if (!comparison) {
      throw parse::ExpressionError("expected \":\" or a comparison");
    }
    return has_number(attribute, *comparison, word("a number"));
  }

  std::string word(std::string_view what) {
    if (accept('"') || accept('\'')) {
      return rest_of_quoted(text_[start_]);
    }
    const std::string_view bare = take_until(text_.find_first_of(kWordEnds, next_));
    if (bare.empty()) {
      throw parse::ExpressionError("expected " + std::string(what));
    }
    return std::string(bare);
  }

  std::string rest_of_quoted(char quote) {
    std::string content;
    for (; next_ < text_.size() && text_[next_] != quote; ++next_) {
      next_ += text_[next_] == '\\' && next_ + 1 < text_.size() ? 1 : 0;
      content.push_back(text_[next_]);
    }
    if (next_++ == text_.size()) {
      throw parse::ExpressionError("this quote is never closed");
    }
    return content;
  }

  /// Also moves to the next token.
  bool at_end() {
    start_ = next_ = std::min(text_.find_first_not_of(kSpaces, next_), text_.size());
    return next_ == text_.size();
  }

  bool accept(char symbol) {
    const bool found = !at_end() && text_[next_] == symbol;
    next_ += found ? 1 : 0;
    return found;
  }

  bool accept_keyword(std::string_view keyword) {
    if (!at_end() && !expression::same_word(take_until(text_.find_first_of(" \t\r\n(\"'", next_)), keyword)) {
      next_ = start_;
    }
    return next_ != start_;
  }

  std::string_view take_until(std::size_t end) {
    const std::string_view taken = text_.substr(next_, end - next_);
    next_ += taken.size();
    return taken;
  }

  std::string_view text_;
  const parse::FieldNames& names_;
  std::size_t next_ = 0;
  std::size_t start_ = 0;  ///< of the token that an error is about
  std::size_t conditions_ = 0;
};

}  // namespace

Filter read_filter_text(std::string_view text, const parse::FieldNames& names) {
  return FilterTextParser(text, names).parse();
}

}  // namespace freshet::api::instantsearch
