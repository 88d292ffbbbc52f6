#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/schema/key.h"
#include "common/schema/schema.h"

namespace freshet {

struct GeoPoint {
  double lat = 0;
  double lon = 0;

  bool operator==(const GeoPoint&) const = default;
};

/// A field's value, by its type:
///   null                        monostate
///   integer, boolean (0 or 1)   int64
///   decimal                     int64, in units of 10^-scale
///   timestamp                   int64, microseconds since 1970; -infinity and infinity are the least and the greatest
///   float                       double
///   text, keyword, path         string, or a vector of them where `Field::array`
///   attributes, json            string: JSON as PostgreSQL prints it
///   vector                      string: see vector.h
///   geo                         GeoPoint
using Value = std::variant<std::monostate, std::int64_t, double, std::string, std::vector<std::string>, GeoPoint>;

struct FieldValue {
  FieldIndex field = 0;
  Value value;

  bool operator==(const FieldValue&) const = default;
};

/// One step in a column's sequence.
struct Update {
  enum class Kind {
    put,    ///< The whole document: fields that are not listed are null.
    patch,  ///< Sets the listed fields of a document that the log already holds.
    erase,  ///< Removes the document, if there is one.
  };

  Kind kind = Kind::put;
  CollectionIndex collection = 0;
  Key key;
  std::vector<FieldValue> values;  ///< in field order

  bool operator==(const Update&) const = default;
};

/// The most that one encoded update may take.
inline constexpr std::size_t kMaxUpdateBytes = 16 << 20;

/// Turns updates into `pb.Update` bytes and back, reusing its buffers. Not thread-safe: keep one for each loop.
class UpdateCodec {
 public:
  UpdateCodec();
  ~UpdateCodec();

  /// The view is valid until the next call.
  std::string_view encode(const Update& update);
  /// Overwrites `update`, reusing its storage. Throws `FormatError`.
  void decode(std::string_view bytes, Update& update);

 private:
  struct Buffers;
  std::unique_ptr<Buffers> buffers_;
};

/// Makes `document`, a put, what it is after `patch`.
void apply_patch(Update& document, const Update& patch);

}  // namespace freshet
