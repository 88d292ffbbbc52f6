#pragma once

#include <string>
#include <string_view>

#include "common/schema/update.h"

/// How keywords with `fold` or `collation` compare. A node holds each such value in its normalized form,
///
///     [ICU's sort key, 0,] [the folded text, 0,] the spelling
///
/// whose bytes compare in the field's order. So dictionaries, value orders and cursors need know of neither option.
/// PostgreSQL's text has no zero byte. Updates in the log have only the spelling.
namespace freshet {

/// Unicode's NFKC_Casefold, with white space trimmed and each run of it made one space.
std::string fold_keyword(std::string_view spelling);

/// Whether it is a language tag, such as `de` or `de-u-co-phonebk`, of a language that ICU knows, or `und`.
bool is_collation(const std::string& tag);
/// Normalized forms that were made under another version do not compare with ours.
std::string_view normalization_version();

/// For a field that `is_normalized`. Any thread may call it.
std::string normalize_keyword(const Field& field, std::string_view spelling);

/// Of a normalized form; of an identity, the folded text; of any other text, all.
inline std::string_view spelling_of(std::string_view normalized) {
  return normalized.substr(normalized.rfind('\0') + 1);
}
/// Of a folded field's normalized form: what all spellings of the value share.
inline std::string_view identity_of(std::string_view normalized) {
  return normalized.substr(0, normalized.rfind('\0'));
}

// Each does nothing to the values of other fields.

void normalize_keywords(const Collection& collection, Update& update);
void restore_spellings(const Collection& collection, Update& update);
void restore_spelling(const Field& field, Value& value);

}  // namespace freshet
