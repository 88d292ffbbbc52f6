#include "common/http/signature.h"

#include <algorithm>

#include "common/runtime/crypto.h"
#include "common/runtime/secrets.h"

namespace freshet::http {
namespace {

constexpr std::string_view kSignatureHeader = "Freshet-Signature";

// A target holds no line feed, so the two parts cannot be confused.
std::string signature_of(const Request& request, std::string_view secret) {
  return base64url(hmac_sha256(secret, "http/1\n" + request.target + '\n' + request.body));
}

}  // namespace

void sign(Request& request, std::string_view secret) {
  request.headers.emplace_back(kSignatureHeader, signature_of(request, split_secret(secret).front()));
}

bool is_signed(const Request& request, std::string_view secret) {
  return !secret.empty() && std::ranges::any_of(split_secret(secret), [&](std::string_view part) {
    return secrets_equal(request.header(kSignatureHeader), signature_of(request, part));
  });
}

}  // namespace freshet::http
