#include "common/pg/encryption.h"

#include <libpq-fe.h>

#include "common/runtime/log.h"

namespace freshet::pg {

void warn_if_unencrypted(const Connection& connection, std::string_view database) {
  const char* const known = PQhostaddr(connection.native());
  const std::string_view address = known != nullptr ? known : "";  // empty for a Unix socket
  const bool is_local = address.empty() || address.starts_with("127.") || address == "::1";
  if (!is_local && PQsslInUse(connection.native()) == 0 && PQgssEncInUse(connection.native()) == 0) {
    log::warn(
        "cluster.encrypt is set, but the connection to {} at {} is not encrypted; add sslmode=verify-full to its URL",
        database, address);
  }
}

}  // namespace freshet::pg
