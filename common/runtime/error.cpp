#include "common/runtime/error.h"

#include <cstdlib>

#include "common/runtime/log.h"

namespace freshet {

void invariant_broken(const char* what, const std::source_location& where) {
  log::error("this is a bug in Freshet; {}:{} relies on: {}", where.file_name(), where.line(), what);
  std::abort();
}

}  // namespace freshet
