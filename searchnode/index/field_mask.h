#pragma once

#include <cstdint>

#include "common/schema/update.h"

namespace freshet::index {

/// A set of fields, in which those that lie 63 apart share a bit. So two masks may meet though their fields do not.
using FieldMask = std::uint64_t;

/// Stands for a document's coming and going, and so for its key and its text.
inline constexpr FieldMask kWholeDocument = FieldMask{1} << 63;
inline constexpr FieldMask kEveryField = ~FieldMask{0};

constexpr FieldMask mask_of(FieldIndex field) {
  return FieldMask{1} << (field % 63);
}

inline FieldMask fields_written(const Update& update) {
  if (update.kind != Update::Kind::patch) return kEveryField;
  FieldMask mask = 0;
  for (const FieldValue& value : update.values) mask |= mask_of(value.field);
  return mask;
}

}  // namespace freshet::index
