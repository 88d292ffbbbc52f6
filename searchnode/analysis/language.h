#pragma once

#include <string>
#include <string_view>

#include "common/schema/schema.h"
#include "searchnode/analysis/hunspell.h"
#include "searchnode/analysis/quantities.h"
#include "searchnode/analysis/stop_words.h"

namespace freshet::analysis {

/// What analysis knows of a field's language, apart from its stems. Immutable, and kept as long as the program runs.
class Language {
 public:
  /// By its name in a schema. Throws `UsageError` if its dictionary is not installed.
  static const Language& named(std::string_view name);
  explicit Language(std::string_view name);

  const std::string& name() const { return name_; }
  /// Two letters, or empty for "none".
  const std::string& code() const { return code_; }
  const StopWords& stop_words() const { return stop_words_; }
  const Measures& measures() const { return measures_; }
  /// The dictionary by which compounds are parted. Null if the language writes its words apart.
  const Hunspell* compounds() const { return compounds_; }
  bool capitalizes_nouns() const { return code_ == "de"; }
  /// Whether `Mueller` needs a term of its own. German stems see to it, and elsewhere `ü` is a letter like any other.
  bool spells_out_umlauts() const { return spells_out_umlauts_; }

 private:
  std::string name_;
  std::string code_;
  StopWords stop_words_;
  Measures measures_;
  const Hunspell* compounds_ = nullptr;
  bool spells_out_umlauts_;
};

/// All that decides which terms and stems a schema's text gives: our rules, and the versions of ICU, Snowball, the HTML
/// parser and the dictionaries, as far as it uses them. Reads those dictionaries, and throws `UsageError` for one that
/// is not installed.
std::string analysis_version(const Schema& schema);

}  // namespace freshet::analysis
