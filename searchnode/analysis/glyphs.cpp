#include "searchnode/analysis/glyphs.h"

#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <optional>

#include "common/runtime/error.h"

namespace freshet::analysis {
namespace {

using Folded = UnicodeGlyphs::Folded;

constexpr std::size_t kMaxKnownClusters = 16384;
/// Normalising is quadratic in the marks on one base, and no language needs more than a few.
constexpr std::size_t kMaxClusterBytes = 64;
constexpr UChar32 kZeroWidthSpace = 0x200B;

struct Normalizers {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* fold = icu::Normalizer2::getNFKCCasefoldInstance(status);
  const icu::Normalizer2* decompose = icu::Normalizer2::getNFDInstance(status);
};

const Normalizers& normalizers() {
  static const Normalizers instance;
  invariant(U_SUCCESS(instance.status), "ICU has its normalisation data");
  return instance;
}

icu::UnicodeString normalized(const icu::Normalizer2* normalizer, const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  return normalizer->normalize(text, status);
}

bool is_mark(UChar32 c) {
  return (U_GET_GC_MASK(c) & U_GC_M_MASK) != 0;
}

bool is_flag_half(UChar32 c) {
  return u_hasBinaryProperty(c, UCHAR_REGIONAL_INDICATOR) != 0;
}

/// Below the arrows, the pictographs are signs such as the trade mark, which nobody searches for.
bool is_emoji(UChar32 c) {
  return c >= 0x2190 && u_hasBinaryProperty(c, UCHAR_EXTENDED_PICTOGRAPHIC) != 0;
}

/// Korean has spaces, but joins particles and compounds to its words.
bool is_unspaced(UChar32 c) {
  constexpr std::array kScripts = {USCRIPT_HAN,  USCRIPT_HIRAGANA, USCRIPT_KATAKANA, USCRIPT_HANGUL, USCRIPT_BOPOMOFO,
                                   USCRIPT_THAI, USCRIPT_LAO,      USCRIPT_KHMER,    USCRIPT_MYANMAR};
  return c >= 0x0E00 && std::ranges::any_of(kScripts, [c](UScriptCode script) { return uscript_hasScript(c, script); });
}

bool continues_cluster(UChar32 c) {
  return c >= 0x80 && c != kZeroWidthSpace &&
         (is_mark(c) || u_hasBinaryProperty(c, UCHAR_EMOJI_MODIFIER) ||
          u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) || !normalizers().fold->hasBoundaryBefore(c));
}

/// Negative for bytes that are not UTF-8.
UChar32 next_code_point(std::string_view text, std::size_t& at) {
  UChar32 c = 0;
  U8_NEXT(text.data(), at, text.size(), c);
  return c;
}

std::size_t cluster_end(std::string_view text, std::size_t begin) {
  std::size_t end = begin;
  bool wants_flag_half = is_flag_half(next_code_point(text, end));
  for (std::size_t next = end; next < text.size() && end - begin < kMaxClusterBytes; end = next) {
    const UChar32 c = next_code_point(text, next);
    if (!continues_cluster(c) && !(wants_flag_half && is_flag_half(c))) break;
    wants_flag_half = false;
  }
  return end;
}

/// What Unicode's folding leaves alone, or folds in a way that does not suit search.
std::optional<std::string_view> plain_spelling(UChar32 c) {
  // clang-format off
  switch (c) {
    case u'’': case u'‘': case u'ʼ': case u'ʻ': case u'´': case u'′': return "'";
    case u'‐': case u'‑': case u'‒': case u'–': case u'−': return "-";
    case u'™': case u'℠': case u'º': case u'ª': case kZeroWidthSpace: return " ";
    case u'⁄': case u'∕': return "/";
    case u'٫': return ".";
    case u'♯': return "#";
    case u'×': return "x";
    case u'ـ': return "";
    case u'æ': return "ae";
    case u'œ': return "oe";
    case u'þ': return "th";
    case u'ø': return "o";
    case u'ł': return "l";
    case u'đ': case u'ð': return "d";
    case u'ħ': return "h";
    case u'ı': return "i";
    default: return std::nullopt;
  }
  // clang-format on
}

void append_ascii(std::string_view ascii, std::vector<Folded>& out) {
  for (const char c : ascii) out.push_back({kAsciiKinds[static_cast<unsigned char>(c)], std::string(1, c)});
}

/// Drops the marks that writers of the script commonly leave out.
icu::UnicodeString without_accents(const icu::UnicodeString& glyph) {
  const UChar32 base = glyph.char32At(0);
  UErrorCode status = U_ZERO_ERROR;
  switch (uscript_getScript(base, &status)) {
    case USCRIPT_CYRILLIC:
      return {base == u'ё' ? UChar32{u'е'} : base};
    case USCRIPT_LATIN:
    case USCRIPT_GREEK:
    case USCRIPT_ARABIC:
    case USCRIPT_HEBREW:
    case USCRIPT_COMMON:
      return {normalized(normalizers().decompose, glyph).char32At(0)};
    default:
      return glyph;
  }
}

void append_glyph(const icu::UnicodeString& folded, std::vector<Folded>& out) {
  const icu::UnicodeString glyph = without_accents(folded);
  const UChar32 base = glyph.char32At(0);
  if (const auto plain = plain_spelling(base)) {
    append_ascii(*plain, out);
  } else if (base < 0x80 || u_isdigit(base)) {
    const auto c = static_cast<char>(base < 0x80 ? base : '0' + u_charDigitValue(base));
    append_ascii({&c, 1}, out);
  } else if ((U_GET_GC_MASK(base) & (U_GC_L_MASK | U_GC_NL_MASK)) != 0 || (is_mark(base) && is_unspaced(base))) {
    out.push_back({is_unspaced(base) ? GlyphKind::unspaced : GlyphKind::letter, {}});
    glyph.toUTF8String(out.back().bytes);
  } else if (!is_mark(base)) {
    append_ascii(" ", out);
  }
}

std::vector<Folded> fold_cluster(std::string_view cluster) {
  const icu::UnicodeString original = icu::UnicodeString::fromUTF8(cluster);
  const UChar32 base = original.char32At(0);
  std::vector<Folded> out;
  if (const auto plain = plain_spelling(base)) {
    append_ascii(*plain, out);
  } else if (is_emoji(base) || is_flag_half(base)) {
    // Skin tones and presentation selectors are dropped.
    out.push_back({GlyphKind::emoji, {}});
    original.tempSubString(0, original.moveIndex32(0, is_flag_half(base) ? 2 : 1)).toUTF8String(out.back().bytes);
  } else {
    // The digits of a fraction or an exponent must not run into their neighbours: 1½ is not 11/2.
    const bool number_apart = u_charType(base) == U_OTHER_NUMBER;
    if (number_apart) append_ascii("-", out);
    const icu::UnicodeString folded = normalized(normalizers().fold, original);
    for (std::int32_t from = 0, to = 0; from < folded.length(); from = to) {
      do {
        to = folded.moveIndex32(to, 1);
      } while (to < folded.length() && is_mark(folded.char32At(to)));
      append_glyph(folded.tempSubStringBetween(from, to), out);
    }
    if (number_apart) append_ascii("-", out);
  }
  return out;
}

}  // namespace

const std::vector<Folded>& UnicodeGlyphs::fold(std::string_view cluster) {
  if (known_clusters_.size() >= kMaxKnownClusters) known_clusters_.clear();
  const auto [entry, added] = known_clusters_.try_emplace(std::string(cluster));
  if (added) entry->second = fold_cluster(cluster);
  return entry->second;
}

void UnicodeGlyphs::assign(std::string_view text) {
  folded_.clear();
  glyphs_.clear();
  const auto add = [this](GlyphKind kind, std::string_view bytes, std::size_t begin, std::size_t end) {
    glyphs_.push_back({static_cast<std::uint32_t>(folded_.size()), static_cast<std::uint32_t>(begin),
                       static_cast<std::uint32_t>(end), kind});
    folded_ += bytes;
  };
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    end = cluster_end(text, begin);
    for (const Folded& glyph : fold(text.substr(begin, end - begin))) add(glyph.kind, glyph.bytes, begin, end);
  }
  add(GlyphKind::punctuation, "", text.size(), text.size());
}

}  // namespace freshet::analysis
