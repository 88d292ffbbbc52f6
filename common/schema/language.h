#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace freshet {

/// The two-letter code of a language that is given by code, tag or English name, in any case: "en" for "EN", "en-US",
/// "eng" and "English". Empty for anything else, such as "none".
std::string language_code(std::string_view language);

/// A language as the schema stores it, if text can be analysed in it. Snowball's own names stay as they are, since
/// another spelling would make another schema.
std::optional<std::string> supported_language(std::string_view language);

/// A Hunspell dictionary, and what it is read for.
struct DictionarySource {
  enum class Use { stems, compounds };

  std::string_view code;
  std::string_view name;     ///< of its two files, without `.aff` and `.dic`
  std::string_view package;  ///< in Debian
  Use use;

  /// One of its files, in the folder that `DICPATH` names or else in /usr/share/hunspell. Throws a `UsageError` that
  /// names the package.
  std::filesystem::path file(std::string_view extension) const;
};

/// Null if the language of that code needs none.
const DictionarySource* dictionary_of(std::string_view code);

}  // namespace freshet
