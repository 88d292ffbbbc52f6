#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

namespace freshet::analysis {

/// Raised whenever some text gives other tokens or stems than before. A part of `analysis_version`.
inline constexpr std::uint32_t kAnalysisRules = 2;

/// A longer word is known by its first so many bytes, in documents and in queries alike.
inline constexpr std::size_t kMaxTermBytes = 128;

enum class TokenKind : std::uint8_t {
  word,       ///< letters
  number,     ///< digits, a decimal or a fraction
  character,  ///< one character of a script that is written without spaces, or a pair of them
  symbol,     ///< an emoji
};

struct Token {
  /// The folded surface form: valid UTF-8, never empty, without zero bytes.
  std::string_view term;
  /// Counts from 0, without gaps. An overlay repeats the position of the token before it.
  std::uint32_t position = 0;
  /// The bytes of the original text, [begin, end).
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  TokenKind kind = TokenKind::word;
  /// A further term for the same position: `men` over `mens`, or the pair that starts at a Chinese character.
  bool overlay = false;
  /// Written as one with the previous position, as in `16gb`, `t-shirt` and `at&t`.
  bool attached = false;

  bool operator==(const Token&) const = default;
};

/// Cuts text into terms, the same way in every language. Not thread-safe: keep one for each thread.
class Analyzer {
 public:
  Analyzer();
  Analyzer(Analyzer&&) noexcept;
  Analyzer& operator=(Analyzer&&) noexcept;
  ~Analyzer();

  /// For callers that are done with the tokens before they call anything else that analyses.
  static Analyzer& of_this_thread();

  /// Takes any bytes; what is not UTF-8 separates words. No term stands twice at one position. The tokens and their
  /// terms are valid until the next call.
  std::span<const Token> analyze(std::string_view text);
  /// The same without the short cut for ASCII, which is tested against it.
  std::span<const Token> analyze_unicode(std::string_view text);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

/// A field's length for ranking.
inline std::uint32_t position_count(std::span<const Token> tokens) {
  return tokens.empty() ? 0 : tokens.back().position + 1;
}

}  // namespace freshet::analysis
