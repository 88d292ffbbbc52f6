#include "common/runtime/crypto.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include <algorithm>
#include <cstring>

#include "common/runtime/error.h"

namespace freshet {
namespace {

const unsigned char* unsigned_bytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data());
}

unsigned char* writable_bytes(std::string& text) {
  return reinterpret_cast<unsigned char*>(text.data());
}

}  // namespace

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  invariant(RAND_bytes(writable_bytes(bytes), static_cast<int>(count)) == 1, "the system gives random bytes");
  return bytes;
}

std::uint64_t random_u64() {
  std::uint64_t value = 0;
  std::memcpy(&value, random_bytes(sizeof value).data(), sizeof value);
  return value;
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::string digest(32, '\0');
  invariant(HMAC(EVP_sha256(), unsigned_bytes(key), static_cast<int>(key.size()), unsigned_bytes(message),
                 message.size(), writable_bytes(digest), nullptr) != nullptr,
            "OpenSSL has HMAC-SHA256");
  return digest;
}

bool secrets_equal(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

std::string base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(writable_bytes(text), unsigned_bytes(bytes), static_cast<int>(bytes.size()));
  return text;
}

std::string base64url(std::string_view bytes) {
  std::string text = base64(bytes);
  std::erase(text, '=');
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  return text;
}

std::optional<std::string> decode_base64(std::string_view text) {
  std::string standard(text.substr(0, text.find_last_not_of('=') + 1));
  std::ranges::replace(standard, '-', '+');
  std::ranges::replace(standard, '_', '/');
  const std::size_t size = standard.size() * 3 / 4;
  standard.resize((standard.size() + 3) / 4 * 4, '=');
  std::string bytes(standard.size() / 4 * 3, '\0');
  EVP_DecodeBlock(writable_bytes(bytes), unsigned_bytes(standard), static_cast<int>(standard.size()));
  bytes.resize(size);
  // OpenSSL passes over spaces and stray padding; only a text that comes back the same was base64.
  if (base64(bytes) != standard) return std::nullopt;
  return bytes;
}

}  // namespace freshet
