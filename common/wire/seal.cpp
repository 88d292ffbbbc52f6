#include "common/wire/seal.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "common/runtime/crypto.h"
#include "common/runtime/error.h"

namespace freshet::wire {

void Seal::Free::operator()(EVP_MAC_CTX* context) const {
  EVP_MAC_CTX_free(context);
}

Seal::Seal(std::string_view secret) {
  const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> hmac(EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
  invariant(hmac != nullptr, "OpenSSL has HMAC");
  context_.reset(EVP_MAC_CTX_new(hmac.get()));
  // A key of its own, so that no tag is also the signature of a request between nodes.
  const std::string key = hmac_sha256(secret, "freshet datagrams");
  std::string digest = "SHA256";
  const OSSL_PARAM params[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                               OSSL_PARAM_construct_end()};
  invariant(
      context_ && EVP_MAC_init(context_.get(), reinterpret_cast<const unsigned char*>(key.data()), key.size(), params),
      "OpenSSL has HMAC-SHA256");
}

std::string Seal::close(std::string bytes) {
  bytes.append(tag(bytes));
  return bytes;
}

std::optional<Datagram> Seal::open(std::string_view bytes) {
  if (bytes.size() < kTagBytes) {
    return std::nullopt;
  }
  const std::string_view body = bytes.substr(0, bytes.size() - kTagBytes);
  return secrets_equal(tag(body), bytes.substr(body.size())) ? parse(body) : std::nullopt;
}

std::string_view Seal::tag(std::string_view bytes) {
  std::size_t size = 0;
  invariant(EVP_MAC_init(context_.get(), nullptr, 0, nullptr) &&
                EVP_MAC_update(context_.get(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()) &&
                EVP_MAC_final(context_.get(), digest_.data(), &size, digest_.size()),
            "a keyed HMAC does not fail");
  return {reinterpret_cast<const char*>(digest_.data()), kTagBytes};
}

}  // namespace freshet::wire
