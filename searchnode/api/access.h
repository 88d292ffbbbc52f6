#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "common/runtime/time.h"
#include "searchnode/api/config.h"
#include "searchnode/parse/catalog.h"

namespace freshet::api {

/// A credential that is missing, unknown or out of date. `what()` is for the caller, and holds no secret.
class AccessDenied : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a credential allows.
struct Grant {
  std::shared_ptr<const parse::Scope> scope;  ///< null sees everything
  bool admin = false;
  WallTime expires = WallTime::max();
};

/// The configured keys, and the tokens that they sign. Immutable.
class Access {
 public:
  explicit Access(std::vector<KeyConfig> keys);

  /// Without keys, everybody is an admin.
  bool is_open() const { return keys_.empty(); }
  /// Takes a key's secret or an HS256 token. Throws `AccessDenied`.
  Grant admit(std::string_view credential, WallTime now) const;
  /// Logs each key that does not fit the collections: a request with it is refused without being told why.
  void review(const parse::Catalog& catalog) const;

 private:
  struct Key {
    KeyConfig config;
    Grant grant;
  };

  Grant admit_token(std::string_view token, WallTime now) const;

  std::vector<Key> keys_;
};

}  // namespace freshet::api
