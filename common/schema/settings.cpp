#include "common/schema/settings.h"

#include <xxhash.h>

namespace freshet {

Collection without_settings(Collection collection) {
  for (Field& field : collection.fields) field.weight = 1;
  collection.boost.clear();
  collection.synonyms.clear();
  collection.semantic = 0;
  return collection;
}

std::uint64_t hash_of(const Collection& collection) {
  const std::string bytes = encode_schema({{collection}});
  return XXH3_64bits(bytes.data(), bytes.size());
}

EarlierSettings EarlierSettings::of(const Collection& collection) {
  return {hash_of(without_settings(collection)), hash_of(collection), collection.boost};
}

}  // namespace freshet
