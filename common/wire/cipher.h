#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

struct evp_cipher_ctx_st;

namespace freshet::wire {

/// AES-256-GCM, under the key that a secret and a salt give. Not thread-safe.
class Cipher {
 public:
  Cipher(std::string_view secret, std::string_view salt);

  const std::string& salt() const { return salt_; }

  /// Appends the ciphertext and a tag that also covers what `out` holds already. Never use a nonce twice.
  void encrypt(std::uint64_t nonce, std::string_view plain, std::string& out);
  /// `sealed` is the ciphertext and the tag. If it gives false, `plain` holds nothing of use.
  [[nodiscard]] bool decrypt(std::uint64_t nonce, std::string_view header, std::string_view sealed, std::string& plain);

 private:
  struct Free {
    void operator()(evp_cipher_ctx_st* context) const;
  };

  void transform(bool encrypting, std::uint64_t nonce, std::string_view header, std::string_view in, char* out);

  std::string salt_;
  std::unique_ptr<evp_cipher_ctx_st, Free> context_;
};

}  // namespace freshet::wire
