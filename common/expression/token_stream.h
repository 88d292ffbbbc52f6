#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace freshet::expression {

inline constexpr std::size_t kMaxExpressionBytes = 512 << 10;
inline constexpr int kMaxNesting = 64;

/// An expression that cannot be read or does not fit its collection. The message is meant for whoever wrote it.
class ExpressionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A user's text in double quotes, for a message. A long one is cut short.
std::string quote(std::string_view text);
/// Compares without regard to the case of ASCII letters.
bool same_word(std::string_view a, std::string_view b);
/// All of `text` as a double, with `NaN` and `Infinity`. Empty if it is no number or out of range.
std::optional<double> parse_double(std::string_view text);

struct Token {
  enum class Kind {
    word,         ///< a keyword or a bare name
    quoted_name,  ///< `"Screen Size"`
    string,       ///< `'it''s'`
    number,       ///< without its sign
    parameter,    ///< `$name`
    symbol,
    end,
  };

  Kind kind = Kind::end;
  std::string_view source;  ///< as written, within the stream's text

  /// Without its quotes or its `$`.
  std::string text() const;
  /// Whether it is this symbol, or this keyword in any case.
  bool is(std::string_view spelling) const {
    return (kind == Kind::word || kind == Kind::symbol) && same_word(source, spelling);
  }
};

/// Cuts an expression into tokens as SQL does. Cheap to copy, in order to look ahead. It keeps both views, and every
/// method may throw `ExpressionError`.
class TokenStream {
 public:
  /// `label` names the expression in messages.
  TokenStream(std::string_view label, std::string_view text);

  const Token& peek() const { return next_; }
  Token take();
  /// Takes the next token if it `is(spelling)`.
  bool accept(std::string_view spelling);
  void expect(std::string_view spelling);
  /// `alternatives` says what else could have come.
  void expect_end(std::string_view alternatives) const;
  /// A number with an optional sign.
  double take_number();

  /// Calls `parse` one level deeper, so that no input can exhaust the stack.
  template <typename Parse>
  auto nested(Parse parse) {
    if (++depth_ > kMaxNesting) {
      fail(next_, "nested more than " + std::to_string(kMaxNesting) + " levels deep");
    }
    auto result = parse();
    --depth_;
    return result;
  }

  /// Names the token's position, counted in characters from 1.
  [[noreturn]] void fail(const Token& at, std::string_view cause) const;
  [[noreturn]] void fail_expected(std::string_view what) const;

  /// Calls `check`, and gives the token's position to an `ExpressionError` that it throws.
  template <typename Check>
  auto blaming(const Token& token, Check check) const {
    try {
      return check();
    } catch (const ExpressionError& error) {
      fail(token, error.what());
    }
  }

 private:
  Token scan(std::string_view rest) const;

  std::string_view label_;
  std::string_view text_;
  Token next_;
  int depth_ = 0;
};

}  // namespace freshet::expression
