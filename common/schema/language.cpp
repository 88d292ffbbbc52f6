#include "common/schema/language.h"

#include <fmt/core.h>
#include <libstemmer.h>
#include <unicode/locid.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cstdlib>
#include <map>

#include "common/runtime/error.h"

namespace freshet {
namespace {

using Use = DictionarySource::Use;

constexpr auto kDictionaries = std::to_array<DictionarySource>({
    {"cs", "cs_CZ", "hunspell-cs", Use::stems},
    {"he", "he_IL", "hunspell-he", Use::stems},
    {"pl", "pl_PL", "hunspell-pl", Use::stems},
    {"uk", "uk_UA", "hunspell-uk", Use::stems},
    {"da", "da_DK", "hunspell-da", Use::compounds},
    {"de", "de_DE", "hunspell-de-de", Use::compounds},
    {"nl", "nl_NL", "hunspell-nl", Use::compounds},
    {"no", "nb_NO", "hunspell-no", Use::compounds},
    {"sv", "sv_SE", "hunspell-sv", Use::compounds},
});

/// Languages for which there are only the rules of their scripts, and those hold in every field.
constexpr auto kByScriptAlone = std::to_array<std::string_view>({"fa", "ja", "ko", "zh"});

std::map<std::string, std::string, std::less<>> codes_by_name() {
  // Beside ICU's names: Snowball's further ones, and the two ways to write Norwegian.
  std::map<std::string, std::string, std::less<>> codes{
      {"arm", "hy"}, {"baq", "eu"}, {"dut", "nl"}, {"esl", "es"}, {"fre", "fr"}, {"ger", "de"},   {"gre", "el"},
      {"rum", "ro"}, {"nb", "no"},  {"nn", "no"},  {"nob", "no"}, {"nno", "no"}, {"porter", "en"}};
  for (const char* const* code = icu::Locale::getISOLanguages(); *code != nullptr; ++code) {
    if (std::string_view(*code).size() != 2) continue;
    const icu::Locale locale(*code);
    icu::UnicodeString display_name;
    std::string name;
    locale.getDisplayLanguage(icu::Locale::getEnglish(), display_name).foldCase().toUTF8String(name);
    for (const std::string& key : {std::string(*code), std::string(locale.getISO3Language()), name}) {
      codes.emplace(key, *code);
    }
  }
  return codes;
}

bool snowball_knows(const std::string& language) {
  sb_stemmer* stemmer = sb_stemmer_new(language.c_str(), nullptr);
  const bool known = stemmer != nullptr;
  sb_stemmer_delete(stemmer);
  return known;
}

}  // namespace

std::string language_code(std::string_view language) {
  static const auto kCodes = codes_by_name();
  const std::string primary(language.substr(0, language.find_first_of("-_")));
  const auto found = kCodes.find(boost::to_lower_copy(primary));
  return found == kCodes.end() ? "" : found->second;
}

std::optional<std::string> supported_language(std::string_view language) {
  if (snowball_knows(std::string(language))) return std::string(language);
  if (boost::to_lower_copy(std::string(language)) == "none") return "none";
  const std::string code = language_code(language);
  if (std::ranges::count(kByScriptAlone, code) != 0) return "none";
  return snowball_knows(code) || dictionary_of(code) != nullptr ? std::optional(code) : std::nullopt;
}

std::filesystem::path DictionarySource::file(std::string_view extension) const {
  const char* folder = std::getenv("DICPATH");  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  std::filesystem::path path = folder != nullptr ? folder : "/usr/share/hunspell";
  (path /= name) += extension;
  if (!std::filesystem::is_regular_file(path)) {
    throw UsageError(fmt::format(R"(the language "{}" needs the dictionary {}; install the package {})", code,
                                 path.string(), package));
  }
  return path;
}

const DictionarySource* dictionary_of(std::string_view code) {
  const auto* found = std::ranges::find(kDictionaries, code, &DictionarySource::code);
  return found == kDictionaries.end() ? nullptr : found;
}

}  // namespace freshet
