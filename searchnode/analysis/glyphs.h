#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

// Text as the tokenizer reads it: a row of folded characters, each of which knows where it came from. Both kinds of
// row have the same interface, and neither is thread-safe.
namespace freshet::analysis {

enum class GlyphKind : std::uint8_t { punctuation, letter, digit, unspaced, emoji };

inline constexpr std::array<GlyphKind, 256> kAsciiKinds = [] {
  std::array<GlyphKind, 256> kinds{};
  for (int c = 'a'; c <= 'z'; ++c) kinds[c] = GlyphKind::letter;
  for (int c = '0'; c <= '9'; ++c) kinds[c] = GlyphKind::digit;
  return kinds;
}();

constexpr char fold_ascii(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c;
}

/// In ASCII a glyph is a byte.
class AsciiGlyphs {
 public:
  /// False, with the row unusable, if `text` is not ASCII.
  bool assign(std::string_view text) {
    folded_.resize(text.size());
    char* out = folded_.data();
    unsigned char seen = 0;
    for (const char c : text) {
      seen |= static_cast<unsigned char>(c);
      *out++ = fold_ascii(c);
    }
    return seen < 0x80;
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(folded_.size()); }
  /// `kind` and `first_byte` also take `size()`, where they find a zero byte.
  GlyphKind kind(std::uint32_t at) const { return kAsciiKinds[static_cast<unsigned char>(folded_[at])]; }
  char first_byte(std::uint32_t at) const { return folded_[at]; }
  std::string_view folded(std::uint32_t from, std::uint32_t to) const { return {folded_.data() + from, to - from}; }
  static std::uint32_t begin(std::uint32_t at) { return at; }
  static std::uint32_t end(std::uint32_t at) { return at + 1; }

 private:
  std::string folded_;
};

/// Folds case, width, ligatures and accents, and gives digits and punctuation their ASCII forms. A glyph is a base
/// character with the marks that its script cannot do without.
class UnicodeGlyphs {
 public:
  struct Folded {
    GlyphKind kind;
    std::string bytes;
  };

  void assign(std::string_view text);

  std::uint32_t size() const { return static_cast<std::uint32_t>(glyphs_.size() - 1); }
  GlyphKind kind(std::uint32_t at) const { return glyphs_[at].kind; }
  char first_byte(std::uint32_t at) const { return folded_[glyphs_[at].offset]; }
  std::string_view folded(std::uint32_t from, std::uint32_t to) const {
    return {folded_.data() + glyphs_[from].offset, glyphs_[to].offset - glyphs_[from].offset};
  }
  std::uint32_t begin(std::uint32_t at) const { return glyphs_[at].begin; }
  std::uint32_t end(std::uint32_t at) const { return glyphs_[at].end; }

 private:
  struct Glyph {
    std::uint32_t offset;  ///< in `folded_`
    std::uint32_t begin;
    std::uint32_t end;
    GlyphKind kind;
  };

  const std::vector<Folded>& fold(std::string_view cluster);

  std::string folded_;
  std::vector<Glyph> glyphs_;  ///< and one more that marks the end
  std::unordered_map<std::string, std::vector<Folded>> known_clusters_;
};

}  // namespace freshet::analysis
