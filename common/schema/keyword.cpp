#include "common/schema/keyword.h"

#include <unicode/bytestream.h>
#include <unicode/coll.h>
#include <unicode/normalizer2.h>

#include <algorithm>
#include <map>
#include <memory>

#include "common/runtime/error.h"

namespace freshet {
namespace {

std::unique_ptr<icu::Collator> open_collator(std::string tag) {
  std::ranges::replace(tag, '_', '-');
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale locale = icu::Locale::forLanguageTag(tag, status);
  const std::string_view language = locale.getLanguage();
  if (U_FAILURE(status) || (!language.empty() && *locale.getISO3Language() == '\0')) return nullptr;
  std::unique_ptr<icu::Collator> collator(icu::Collator::createInstance(locale, status));
  if (U_FAILURE(status)) return nullptr;
  collator->setAttribute(UCOL_NUMERIC_COLLATION, UCOL_ON, status);
  collator->setAttribute(UCOL_NORMALIZATION_MODE, UCOL_ON, status);
  return collator;
}

/// With the zero byte that ends it.
std::string sort_key_of(const std::string& collation, std::string_view text) {
  thread_local std::map<std::string, std::unique_ptr<icu::Collator>> collators;
  std::unique_ptr<icu::Collator>& collator = collators[collation];
  if (!collator) collator = open_collator(collation);
  if (!collator) {
    throw FormatError("this host's ICU does not know the collation " + collation);
  }
  const icu::UnicodeString wide = icu::UnicodeString::fromUTF8(text);
  std::string key(3 * text.size() + 16, '\0');
  for (std::size_t room = 0; room < key.size();) {
    room = key.size();
    key.resize(collator->getSortKey(wide, reinterpret_cast<std::uint8_t*>(key.data()), static_cast<int>(room)));
  }
  return key;
}

template <typename Change>
void change_strings(Value& value, Change change) {
  if (auto* text = std::get_if<std::string>(&value)) {
    *text = change(*text);
  } else if (auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    for (std::string& element : *texts) element = change(element);
  }
}

}  // namespace

std::string fold_keyword(std::string_view spelling) {
  UErrorCode status = U_ZERO_ERROR;
  std::string folded;
  icu::StringByteSink<std::string> sink(&folded);
  icu::Normalizer2::getNFKCCasefoldInstance(status)->normalizeUTF8(0, spelling, sink, nullptr, status);
  invariant(U_SUCCESS(status), "ICU folds any bytes");
  // Folding has made plain spaces of the others, such as the no-break space.
  std::ranges::replace_if(folded, [](char c) { return c >= '\t' && c <= '\r'; }, ' ');
  folded.erase(std::ranges::unique(folded, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), folded.end());
  folded.erase(folded.find_last_not_of(' ') + 1);
  return folded.erase(0, folded.find_first_not_of(' '));
}

bool is_collation(const std::string& tag) {
  return !tag.empty() && open_collator(tag) != nullptr;
}

std::string_view normalization_version() {
  return U_ICU_VERSION_SHORT;
}

std::string normalize_keyword(const Field& field, std::string_view spelling) {
  std::string text(spelling);
  std::ranges::replace(text, '\0', '\1');  // only a request can bring one
  const std::string folded = field.fold ? fold_keyword(text) : "";
  std::string form = field.collation.empty() ? "" : sort_key_of(field.collation, field.fold ? folded : text);
  if (field.fold) form.append(folded).push_back('\0');
  return form.append(text);
}

void normalize_keywords(const Collection& collection, Update& update) {
  for (FieldValue& one : update.values) {
    if (const Field& field = collection.fields[one.field]; field.is_normalized()) {
      change_strings(one.value, [&](std::string_view spelling) { return normalize_keyword(field, spelling); });
    }
  }
}

void restore_spellings(const Collection& collection, Update& update) {
  for (FieldValue& one : update.values) restore_spelling(collection.fields[one.field], one.value);
}

void restore_spelling(const Field& field, Value& value) {
  if (field.is_normalized()) {
    change_strings(value, [](std::string_view normalized) { return std::string(spelling_of(normalized)); });
  }
}

}  // namespace freshet
