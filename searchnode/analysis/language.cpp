#include "searchnode/analysis/language.h"

#include <fmt/core.h>
#include <libstemmer.h>
#include <unicode/uchar.h>
#include <xxhash.h>

#include <algorithm>
#include <set>
#include <vector>

#include "searchnode/analysis/analyzer.h"
#include "searchnode/analysis/html.h"
#include "searchnode/analysis/inflections.h"
#include "searchnode/analysis/made_once.h"
#include "searchnode/analysis/stemmer.h"

namespace freshet::analysis {
namespace {

/// Snowball states no version. Each of its releases has added languages, and the names of units try the one in use.
std::uint32_t checksum_of(const Language& language) {
  std::string seen;
  for (const char** name = sb_stemmer_list(); *name != nullptr; ++name) seen += *name;
  for (const std::string& name : language.measures().names()) {
    seen.append(name).append(Stemmer::of_this_thread(language.name()).stem(name));
  }
  const DictionarySource* source = dictionary_of(language.code());
  const std::uint32_t words = source != nullptr         ? Hunspell::of(*source).checksum()
                              : language.code() == "en" ? english_nouns_checksum()
                                                        : 0;
  return XXH32(seen.data(), seen.size(), words);
}

}  // namespace

const Language& Language::named(std::string_view name) {
  static MadeOnce<Language> all;
  thread_local std::vector<const Language*> used;
  const auto found = std::ranges::find(used, name, &Language::name_);
  if (found != used.end()) return **found;
  return *used.emplace_back(&all.get(name, [&] { return std::make_unique<Language>(name); }));
}

Language::Language(std::string_view name)
    : name_(name),
      code_(language_code(name)),
      stop_words_(code_),
      measures_(code_),
      spells_out_umlauts_(code_ != "de" && code_ != "fi" && code_ != "hu" && code_ != "tr") {
  const DictionarySource* source = dictionary_of(code_);
  if (source != nullptr && source->use == DictionarySource::Use::compounds) compounds_ = &Hunspell::of(*source);
}

std::string analysis_version(const Schema& schema) {
  std::set<std::string_view> languages;
  bool html = false;
  for (const Collection& collection : schema.collections) {
    for (const Field& field : collection.fields) {
      if (field.has_terms()) languages.insert(field.language);
      html = html || field.html;
    }
  }
  UVersionInfo unicode;
  u_getUnicodeVersion(unicode);
  std::string version = fmt::format("rules {}, Unicode {}.{}", kAnalysisRules, unicode[0], unicode[1]);
  for (const std::string_view name : languages) {
    version += fmt::format(", {} {:08x}", name, checksum_of(Language::named(name)));
  }
  return html ? version + ", " + html_parser_version() : version;
}

}  // namespace freshet::analysis
