#pragma once

#include <cstdint>
#include <string>

#include "common/schema/schema.h"

/// A collection's settings are its weights, boost, synonyms and `semantic`. Only plans read them: no log or index
/// depends on them.
namespace freshet {

Collection without_settings(Collection collection);

/// Of all that it has, settings included. It gives a cursor its meaning.
std::uint64_t hash_of(const Collection& collection);

/// Settings that `freshetctl apply` has replaced, as far as the cursors that were made under them need them.
struct EarlierSettings {
  static EarlierSettings of(const Collection& collection);

  std::uint64_t fields = 0;  ///< the hash of the collection without settings
  std::uint64_t whole = 0;   ///< and with them
  std::string boost;

  bool operator==(const EarlierSettings&) const = default;
};

}  // namespace freshet
