#include "searchnode/api/access.h"

#include <algorithm>
#include <charconv>

#include "common/json/json_value.h"
#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"
#include "common/runtime/near_miss.h"
#include "searchnode/query/query_error.h"

namespace freshet::api {
namespace {

constexpr std::size_t kAdvisedSecretLength = 16;
/// The year 5138 in seconds, and 1973 in milliseconds.
constexpr double kLatestClaim = 1e11;

JsonValue token_part(std::string_view encoded, std::string_view what) {
  try {
    JsonValue part = parse_json(decode_base64(encoded).value_or(""));
    if (part.is_object()) return part;
  } catch (const FormatError& error) {
    throw AccessDenied(fmt::format("the token's {} is not JSON: {}", what, error.what()));
  }
  throw AccessDenied(fmt::format("the token's {} is not a JSON object", what));
}

WallTime time_claim(const JsonValue& claim) {
  double seconds = -1;
  if (claim.kind == JsonValue::Kind::number) {
    std::from_chars(claim.text.data(), claim.text.data() + claim.text.size(), seconds);
  }
  if (seconds < 0 || seconds > kLatestClaim) {
    throw AccessDenied(fmt::format("the token's {} must be a number of seconds since 1970", claim.name));
  }
  return WallTime(std::chrono::microseconds(static_cast<std::int64_t>(seconds * 1e6)));
}

bool names_audience(const JsonValue* claim, const std::string& audience) {
  const auto is_it = [&](const JsonValue& value) { return value.is_string() && value.text == audience; };
  return claim != nullptr && (claim->is_array() ? std::ranges::any_of(claim->items, is_it) : is_it(*claim));
}

void narrow_names(std::optional<std::vector<std::string>>& allowed, const JsonValue& claim) {
  if (!claim.is_array() || !std::ranges::all_of(claim.items, &JsonValue::is_string)) {
    throw AccessDenied(fmt::format("the token's {} must be an array of names", claim.name));
  }
  std::vector<std::string> names;
  for (const JsonValue& item : claim.items) {
    if (!allowed || std::ranges::find(*allowed, item.text) != allowed->end()) names.push_back(item.text);
  }
  allowed = std::move(names);
}

// A restriction that is misspelled or malformed must not leave the token wider than its maker meant.
parse::Scope narrow_scope(parse::Scope scope, const JsonValue& claims) {
  for (const JsonValue& claim : claims.items) {
    if (claim.name == "filter") {
      if (!claim.is_string() || claim.text.find_first_not_of(" \t\r\n") == std::string::npos ||
          !scope.token_filter.empty()) {
        throw AccessDenied("the token's filter must be one string that is not empty");
      }
      scope.token_filter = claim.text;
    } else if (claim.name == "collections") {
      narrow_names(scope.collections, claim);
    } else if (claim.name == "fields") {
      narrow_names(scope.fields, claim);
    } else if (const std::string hint = did_you_mean(claim.name, {"filter", "collections", "fields"}); !hint.empty()) {
      throw AccessDenied(fmt::format(R"(the token has the claim "{}"{})", claim.name, hint));
    }
  }
  return scope;
}

std::shared_ptr<const parse::Scope> share_scope(parse::Scope scope) {
  return scope == parse::Scope{} ? nullptr : std::make_shared<const parse::Scope>(std::move(scope));
}

void review_names(const KeyConfig& key, const Schema& schema) {
  for (const std::string& name : key.scope.collections.value_or(std::vector<std::string>{})) {
    if (!schema.find_collection(name)) log::warn(R"(keys.{}: there is no collection "{}")", key.name, name);
  }
  for (const std::string& name : key.scope.fields.value_or(std::vector<std::string>{})) {
    const auto has_field = [&](const Collection& collection) { return collection.find_field(name).has_value(); };
    if (std::ranges::none_of(schema.collections, has_field)) {
      log::warn(R"(keys.{}: no collection has a field "{}")", key.name, name);
    }
  }
}

}  // namespace

Access::Access(std::vector<KeyConfig> keys, bool may_be_open) : open_(keys.empty() && may_be_open) {
  for (KeyConfig& key : keys) {
    if (key.secret.size() < kAdvisedSecretLength) {
      log::warn("the secret of keys.{} is short enough to guess; make one with: openssl rand -hex 32", key.name);
    }
    Grant grant{share_scope(key.scope), key.admin};
    keys_.push_back({std::move(key), std::move(grant)});
  }
}

Grant Access::admit(std::string_view credential, WallTime now) const {
  if (is_open()) return {.admin = true};
  if (credential.empty()) throw AccessDenied("this needs a key or a token, as: Authorization: Bearer SECRET");
  for (const Key& key : keys_) {
    if (secrets_equal(credential, key.config.secret)) return key.grant;
  }
  if (std::ranges::count(credential, '.') != 2) throw AccessDenied("the key is not known");
  return admit_token(credential, now);
}

// Nothing in a token is read before its signature is checked, and the algorithm is never the token's choice.
Grant Access::admit_token(std::string_view token, WallTime now) const {
  const std::string_view signed_part = token.substr(0, token.rfind('.'));
  const std::string signature = decode_base64(token.substr(signed_part.size() + 1)).value_or("");
  const auto key = std::ranges::find_if(keys_, [&](const Key& candidate) {
    return secrets_equal(signature, hmac_sha256(candidate.config.secret, signed_part));
  });
  if (key == keys_.end()) throw AccessDenied("the token is not signed with HS256 by a known key");

  const std::size_t dot = signed_part.find('.');
  const JsonValue header = token_part(signed_part.substr(0, dot), "header");
  const JsonValue claims = token_part(signed_part.substr(dot + 1), "payload");
  if (const JsonValue* algorithm = header.find("alg"); algorithm == nullptr || algorithm->text != "HS256") {
    throw AccessDenied("the token's alg must be HS256");
  }
  if (header.find("crit") != nullptr) throw AccessDenied("the token's crit names an extension, and none is supported");
  if (!key->config.audience.empty() && !names_audience(claims.find("aud"), key->config.audience)) {
    throw AccessDenied("the token's aud must name the audience of its key");
  }
  const JsonValue* expiry = claims.find("exp");
  if (expiry == nullptr) throw AccessDenied("the token has no exp");
  const WallTime expires = time_claim(*expiry);
  if (now >= expires) throw AccessDenied("the token expired at " + format_time(expires), Problem::token_expired);
  if (const JsonValue* start = claims.find("nbf"); start != nullptr && now < time_claim(*start)) {
    throw AccessDenied("the token is not valid before " + format_time(time_claim(*start)));
  }
  return {.scope = share_scope(narrow_scope(key->config.scope, claims)), .expires = expires};
}

void Access::review(const parse::Catalog& catalog) const {
  for (const Key& key : keys_) {
    review_names(key.config, catalog.generation().schema);
    try {
      catalog.check(key.config.scope);
    } catch (const QueryError& error) {
      log::error("keys.{}: {}", key.config.name, error.what());
    }
  }
}

}  // namespace freshet::api
