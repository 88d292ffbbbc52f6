#include "searchnode/analytics/query_text.h"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>

#include "searchnode/analysis/utf8.h"

namespace freshet::analytics {
namespace {

/// Case folding would also turn ß into ss, which is no way to show a query.
std::string in_lower_case(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* nfkc = icu::Normalizer2::getNFKCInstance(status);
  std::string lower;
  icu::UnicodeString normal = nfkc->normalize(icu::UnicodeString::fromUTF8(text), status);
  return normal.toLower(icu::Locale::getRoot()).toUTF8String(lower);
}

}  // namespace

std::string typed_form(std::string_view q) {
  const std::string lower = analysis::is_ascii(q) ? "" : in_lower_case(q);
  std::string typed;
  for (const char c : lower.empty() ? q : std::string_view(lower)) {
    if (static_cast<unsigned char>(c) > ' ' && c != '\x7F') {
      typed += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    } else if (!typed.empty() && typed.back() != ' ') {
      typed += ' ';
    }
    if (typed.size() > kMaxCountedQueryBytes) return std::string(analysis::truncated(typed, kMaxCountedQueryBytes));
  }
  return typed;
}

}  // namespace freshet::analytics
