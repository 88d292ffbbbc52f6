#pragma once

#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "common/http/problem.h"
#include "common/runtime/time.h"
#include "searchnode/api/config.h"
#include "searchnode/parse/catalog.h"

namespace freshet::api {

/// A credential that is missing, unknown or out of date. `what()` is for the caller, and holds no secret.
class AccessDenied : public std::runtime_error {
 public:
  explicit AccessDenied(const std::string& detail, http::Problem problem = http::Problem::unauthorized)
      : std::runtime_error(detail), problem_(problem) {}

  http::Problem problem() const { return problem_; }

 private:
  http::Problem problem_;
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
  /// Without keys, everybody is an admin if it `may_be_open`, and otherwise nobody is admitted.
  Access(std::vector<KeyConfig> keys, bool may_be_open);

  bool is_open() const { return open_; }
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

  bool open_;
  std::vector<Key> keys_;
};

}  // namespace freshet::api
