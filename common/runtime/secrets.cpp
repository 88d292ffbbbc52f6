#include "common/runtime/secrets.h"

#include <boost/endian/conversion.hpp>

#include "common/runtime/crypto.h"

namespace freshet {

std::vector<std::string_view> split_secret(std::string_view secret) {
  if (secret.size() != 2 * kSecretBytes) {
    return {secret};
  }
  return {secret.substr(0, kSecretBytes), secret.substr(kSecretBytes)};
}

std::uint64_t secret_id(std::string_view secret) {
  const std::string digest = hmac_sha256(secret, "freshet secret id");
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(digest.data()));
}

}  // namespace freshet
