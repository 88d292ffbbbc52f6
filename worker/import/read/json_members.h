#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "worker/import/read/source.h"

namespace freshet::importing {

struct JsonMember {
  std::string name;
  Cell value;  ///< an array or object is JSON text; a number keeps all its digits
};

/// The members of an object, or the unnamed elements of an array. Throws `BadValue` unless `json` is one of those,
/// nested at most 200 deep.
std::vector<JsonMember> json_members(std::string_view json);

}  // namespace freshet::importing
