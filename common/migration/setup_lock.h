#pragma once

#include <cstdint>

#include "common/pg/connection.h"

namespace freshet::migration {

/// The advisory lock of whoever changes the schema `freshet` or its triggers.
inline constexpr std::int64_t kSetupLock = 0x66726573686574;  // "freshet"

/// Holds that lock while it lives, unless another session has it. The connection must outlive it.
class SetupLock {
 public:
  explicit SetupLock(pg::Connection& primary);
  ~SetupLock();
  SetupLock(const SetupLock&) = delete;
  SetupLock& operator=(const SetupLock&) = delete;

  bool held() const { return held_; }

 private:
  pg::Connection& primary_;
  bool held_;
};

}  // namespace freshet::migration
