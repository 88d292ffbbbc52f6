#include "common/expression/token_stream.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

namespace freshet::expression {
namespace {

/// With the no-break space, which text copied from a page brings along.
constexpr std::array<std::string_view, 5> kSpaces = {" ", "\t", "\n", "\r", "\u00A0"};
constexpr std::array<std::string_view, 4> kCurlyQuotes = {"‘", "’", "“", "”"};
constexpr std::array<std::string_view, 4> kLongSymbols = {"<=", ">=", "<>", "!="};

template <std::size_t N>
std::size_t length_of_leading(std::string_view text, const std::array<std::string_view, N>& candidates) {
  const auto found = std::ranges::find_if(candidates, [&](std::string_view one) { return text.starts_with(one); });
  return found == candidates.end() ? 0 : found->size();
}

constexpr char lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

constexpr bool is_digit_at(std::string_view text, std::size_t i) {
  return i < text.size() && text[i] >= '0' && text[i] <= '9';
}

constexpr bool continues_character(char c) {
  return (static_cast<unsigned char>(c) & 0xC0) == 0x80;
}

std::size_t word_length(std::string_view text) {
  std::size_t i = 0;
  for (; i < text.size(); ++i) {
    const char c = lower_case(text[i]);
    const bool beyond_ascii = static_cast<unsigned char>(c) >= 0x80 && length_of_leading(text.substr(i), kSpaces) == 0;
    if (!((c >= 'a' && c <= 'z') || c == '_' || is_digit_at(text, i) || beyond_ascii)) {
      break;
    }
  }
  return i;
}

std::size_t number_length(std::string_view text) {
  const auto after_digits = [&](std::size_t i) {
    return std::min(text.find_first_not_of("0123456789", i), text.size());
  };
  std::size_t i = after_digits(0);
  if (i < text.size() && text[i] == '.') {
    i = after_digits(i + 1);
  }
  if (i + 1 < text.size() && lower_case(text[i]) == 'e') {
    const std::size_t exponent = i + (text[i + 1] == '+' || text[i + 1] == '-' ? 2 : 1);
    return is_digit_at(text, exponent) ? after_digits(exponent) : i;
  }
  return i;
}

/// 0 if the quote is never closed.
std::size_t quoted_length(std::string_view text) {
  for (std::size_t i = text.find(text[0], 1); i != std::string_view::npos; i = text.find(text[0], i + 2)) {
    if (i + 1 == text.size() || text[i + 1] != text[0]) {
      return i + 1;
    }
  }
  return 0;
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::size_t kShown = 80;
  std::size_t length = std::min(text.size(), kShown);
  while (length > 0 && length < text.size() && continues_character(text[length])) {
    --length;
  }
  return std::string("\"").append(text, 0, length).append(length < text.size() ? "…\"" : "\"");
}

bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_case, lower_case);
}

std::optional<double> parse_double(std::string_view text) {
  double value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc{} && stop == text.end() ? std::optional(value) : std::nullopt;
}

std::string Token::text() const {
  if (kind != Kind::string && kind != Kind::quoted_name) {
    return std::string(source.substr(kind == Kind::parameter ? 1 : 0));
  }
  std::string content;
  for (std::size_t i = 1; i + 1 < source.size(); i += source[i] == source[0] ? 2 : 1) {
    content.push_back(source[i]);
  }
  return content;
}

TokenStream::TokenStream(std::string_view label, std::string_view text) : label_(label), text_(text) {
  if (text.size() > kMaxExpressionBytes) {
    throw ExpressionError(std::string(label) + " is longer than " + std::to_string(kMaxExpressionBytes) + " bytes");
  }
  next_ = scan(text);
}

Token TokenStream::scan(std::string_view rest) const {
  using enum Token::Kind;
  while (const std::size_t space = length_of_leading(rest, kSpaces)) {
    rest.remove_prefix(space);
  }
  if (rest.empty()) {
    return {end, rest};
  }
  if (rest[0] == '\'' || rest[0] == '"') {
    const Token token{rest[0] == '"' ? quoted_name : string, rest.substr(0, quoted_length(rest))};
    if (token.source.empty()) {
      fail(token, "this quote is never closed; a quote within quotes is written twice, as in 'men''s'");
    }
    return token;
  }
  if (is_digit_at(rest, rest[0] == '.' ? 1 : 0)) {
    return {number, rest.substr(0, number_length(rest))};
  }
  if (length_of_leading(rest, kCurlyQuotes) > 0) {
    fail({symbol, rest}, "this is a curly quote; write ' around a string and \" around a name");
  }
  const std::size_t sigil = rest[0] == '$' ? 1 : 0;
  if (const std::size_t length = word_length(rest.substr(sigil))) {
    return {sigil > 0 ? parameter : word, rest.substr(0, sigil + length)};
  }
  return {symbol, rest.substr(0, std::max<std::size_t>(1, length_of_leading(rest, kLongSymbols)))};
}

Token TokenStream::take() {
  const std::size_t end = next_.source.data() - text_.data() + next_.source.size();
  return std::exchange(next_, scan(text_.substr(end)));
}

bool TokenStream::accept(std::string_view spelling) {
  if (!next_.is(spelling)) {
    return false;
  }
  take();
  return true;
}

void TokenStream::expect(std::string_view spelling) {
  if (!accept(spelling)) {
    fail_expected(quote(spelling));
  }
}

void TokenStream::expect_end(std::string_view alternatives) const {
  if (next_.kind != Token::Kind::end) {
    fail_expected(std::string(alternatives) + " or the end");
  }
}

double TokenStream::take_number() {
  const bool negative = accept("-");
  if (!negative) {
    accept("+");
  }
  if (next_.kind != Token::Kind::number) {
    fail_expected("a number");
  }
  const std::optional<double> value = parse_double(next_.source);
  if (!value) {
    fail(next_, quote(next_.source) + " is out of range");
  }
  take();
  return negative ? -*value : *value;
}

void TokenStream::fail(const Token& at, std::string_view cause) const {
  const std::string_view before(text_.begin(), at.source.begin());
  const std::size_t position = 1 + before.size() - std::ranges::count_if(before, continues_character);
  throw ExpressionError(std::string(label_) + ", position " + std::to_string(position) + ": " + std::string(cause));
}

void TokenStream::fail_expected(std::string_view what) const {
  const std::string found = next_.kind == Token::Kind::end ? "the end" : quote(next_.source);
  fail(next_, "expected " + std::string(what) + ", but found " + found);
}

}  // namespace freshet::expression
