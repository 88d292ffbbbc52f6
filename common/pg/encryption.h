#pragma once

#include <string_view>

#include "common/pg/connection.h"

namespace freshet::pg {

/// For a process with `cluster.encrypt`: logs a warning if the connection leaves this host without TLS or GSSAPI.
void warn_if_unencrypted(const Connection& connection, std::string_view database);

}  // namespace freshet::pg
