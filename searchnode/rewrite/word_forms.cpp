#include "searchnode/rewrite/word_forms.h"

#include <algorithm>

#include "searchnode/analysis/inflections.h"
#include "searchnode/analysis/utf8.h"
#include "searchnode/rewrite/ranking.h"

namespace freshet::rewrite {
namespace {

bool is_regular_plural(std::string_view plural, std::string_view singular) {
  if (plural.starts_with(singular)) {
    const std::string_view ending = plural.substr(singular.size());
    return ending == "s" || ending == "es";
  }
  return plural.ends_with("ies") && singular.ends_with('y') &&
         plural.substr(0, plural.size() - 3) == singular.substr(0, singular.size() - 1);
}

}  // namespace

bool is_derived(const analysis::Language& language, std::string_view word, std::string_view form) {
  if (word == form || language.code() != "en" || !analysis::is_ascii(word) || !analysis::is_ascii(form)) return false;
  if (is_regular_plural(word, form) || is_regular_plural(form, word)) return false;
  std::vector<std::string> irregular;
  analysis::add_inflections(language.code(), word, irregular);
  return std::ranges::find(irregular, form) == irregular.end();
}

bool has_usual_form(const analysis::Language& language, std::string_view word, FoundTerms forms) {
  const auto typed = std::ranges::find(forms, word, &FoundTerm::text);
  const std::uint64_t to_beat = std::max(kUsualFormDocuments, typed == forms.end() ? 0 : typed->documents);
  return std::ranges::any_of(
      forms, [&](const FoundTerm& form) { return form.documents > to_beat && !is_derived(language, word, form.text); });
}

}  // namespace freshet::rewrite
