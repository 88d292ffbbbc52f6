#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/wire/cipher.h"
#include "common/wire/datagram.h"

struct evp_mac_ctx_st;

namespace freshet::wire {

/// What an encrypted datagram takes beyond one that is only authenticated.
inline constexpr std::size_t kEncryptionOverhead = 23;

/// Authenticates datagrams with the cluster's secret, and with `encrypt` hides them too. It opens both forms, so that
/// a cluster can be switched process by process. Not thread-safe.
class Seal {
 public:
  explicit Seal(std::string_view secret, bool encrypt = false);

  /// For when the secret is rotated.
  void rekey(std::string_view secret);

  std::string close(std::string bytes);
  std::string close(const Datagram& datagram) { return close(encode(datagram)); }
  /// Empty if the bytes are damaged, of another cluster or of an unknown version. So it is for an encrypted NAK that is
  /// no newer than its sender's last, and with `encrypt` for any other NAK, whose age cannot be told. The result may
  /// point into `plain`.
  std::optional<Datagram> open(std::string_view bytes, std::string& plain);
  /// The result is valid until the next call.
  std::optional<Datagram> open(std::string_view bytes) { return open(bytes, plain_); }

 private:
  struct Free {
    void operator()(evp_mac_ctx_st* context) const;
  };
  struct Key {
    std::string secret;
    std::unique_ptr<evp_mac_ctx_st, Free> mac;  ///< keyed once, which costs more than a datagram's hash
  };

  /// Valid until the next call.
  std::string_view tag(const Key& key, std::string_view bytes);
  std::string close_encrypted(std::string_view bytes);
  std::optional<Datagram> open_encrypted(std::string_view bytes, std::string& plain);
  bool is_new_nak(std::string_view salt, std::uint64_t nonce);

  bool encrypt_;
  std::vector<Key> keys_;  ///< it sends with the first
  std::array<unsigned char, 32> digest_{};
  std::optional<Cipher> sending_;
  std::uint32_t sent_ = 0;  ///< with `sending_`
  std::uint64_t last_nonce_ = 0;
  std::optional<Cipher> receiving_;                 ///< of the last sender
  std::map<std::string, std::uint64_t> last_naks_;  ///< their nonces, by salt
  std::string plain_;
};

}  // namespace freshet::wire
