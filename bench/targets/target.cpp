#include "bench/targets/target.h"

#include "common/runtime/error.h"
#include "common/schema/decimal.h"

namespace freshet::bench {

std::unique_ptr<Target> connect(const TargetAddress& where) {
  if (where.system == "freshet") return connect_freshet(where);
  if (where.system == "opensearch") return connect_opensearch(where);
  if (where.system == "postgres") return connect_postgres(where);
  if (where.system == "sphinx") return connect_sphinx(where);
  throw UsageError("--system is freshet, opensearch, postgres or sphinx, not " + where.system);
}

std::string price_text(std::int64_t cents) {
  std::string text;
  append_decimal(text, cents, 2);
  return text;
}

}  // namespace freshet::bench
