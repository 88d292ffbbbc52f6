#include "common/migration/setup_lock.h"

#include "common/runtime/log.h"

namespace freshet::migration {

SetupLock::SetupLock(pg::Connection& primary)
    : primary_(primary),
      held_(primary.exec("select pg_catalog.pg_try_advisory_lock($1::bigint)", {kSetupLock})[0].boolean(0)) {}

SetupLock::~SetupLock() {
  try {
    if (held_) primary_.exec("select pg_catalog.pg_advisory_unlock($1::bigint)", {kSetupLock});
  } catch (const pg::Error& error) {
    log::debug("the setup lock ends with its session: {}", error.what());
  }
}

}  // namespace freshet::migration
