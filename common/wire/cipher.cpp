#include "common/wire/cipher.h"

#include <openssl/evp.h>

#include <array>
#include <boost/endian/conversion.hpp>

#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "common/wire/datagram.h"

namespace freshet::wire {
namespace {

const unsigned char* octets_of(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

}  // namespace

void Cipher::Free::operator()(EVP_CIPHER_CTX* context) const {
  EVP_CIPHER_CTX_free(context);
}

Cipher::Cipher(std::string_view secret, std::string_view salt) : salt_(salt), context_(EVP_CIPHER_CTX_new()) {
  const std::string key = hmac_sha256(secret, "freshet datagram key " + salt_);
  invariant(context_ && EVP_CipherInit_ex2(context_.get(), EVP_aes_256_gcm(), octets_of(key), nullptr, 1, nullptr),
            "OpenSSL has AES-256-GCM");
}

void Cipher::transform(bool encrypting, std::uint64_t nonce, std::string_view header, std::string_view in, char* out) {
  std::array<unsigned char, 12> iv{};
  boost::endian::store_big_u64(iv.data() + 4, nonce);
  int size = 0;
  invariant(EVP_CipherInit_ex2(context_.get(), nullptr, nullptr, iv.data(), encrypting ? 1 : 0, nullptr) &&
                EVP_CipherUpdate(context_.get(), nullptr, &size, octets_of(header), static_cast<int>(header.size())) &&
                EVP_CipherUpdate(context_.get(), reinterpret_cast<unsigned char*>(out), &size, octets_of(in),
                                 static_cast<int>(in.size())),
            "a keyed cipher does not fail");
}

void Cipher::encrypt(std::uint64_t nonce, std::string_view plain, std::string& out) {
  const std::size_t header = out.size();
  out.resize(header + plain.size() + kTagBytes);
  transform(true, nonce, std::string_view(out).substr(0, header), plain, out.data() + header);
  auto* const tag = reinterpret_cast<unsigned char*>(out.data()) + header + plain.size();
  int size = 0;
  invariant(EVP_CipherFinal_ex(context_.get(), tag, &size) &&
                EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_GET_TAG, kTagBytes, tag) > 0,
            "a keyed cipher gives its tag");
}

bool Cipher::decrypt(std::uint64_t nonce, std::string_view header, std::string_view sealed, std::string& plain) {
  if (sealed.size() <= kTagBytes) {
    return false;
  }
  plain.resize(sealed.size() - kTagBytes);
  transform(false, nonce, header, sealed.substr(0, plain.size()), plain.data());
  std::array<unsigned char, kTagBytes> tag{};
  sealed.copy(reinterpret_cast<char*>(tag.data()), tag.size(), plain.size());
  int size = 0;
  return EVP_CIPHER_CTX_ctrl(context_.get(), EVP_CTRL_AEAD_SET_TAG, kTagBytes, tag.data()) > 0 &&
         EVP_CipherFinal_ex(context_.get(), tag.data(), &size) > 0;
}

}  // namespace freshet::wire
