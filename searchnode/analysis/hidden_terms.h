#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace freshet::analysis {

/// Terms that the index lays over the words of a text, and that nobody types. Each begins with the control character of
/// its kind, so that no prefix, suggestion or near spelling reaches it. The numbers are in checkpoints and cursors.
enum class Hidden : std::uint8_t {
  quantity = 1,  ///< an amount in its base unit
  head,          ///< the stem of what a compound ends in
  modifier,      ///< the stem of what a compound begins with
  suffix,        ///< a word from one of its characters on, in a field with `infix`
  keystrokes,    ///< what types a Korean syllable
};

inline std::string hidden_term(Hidden kind, std::string_view text) {
  return std::string(1, static_cast<char>(kind)).append(text);
}

inline bool is_hidden(std::string_view term) {
  return static_cast<unsigned char>(term.front()) < ' ';
}

// What `infix` finds.
inline constexpr std::size_t kShortestInfix = 3;
inline constexpr std::size_t kLongestInfixBytes = 48;

}  // namespace freshet::analysis
