#include "common/wire/seal.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "common/runtime/crypto.h"
#include "common/runtime/error.h"
#include "common/runtime/secrets.h"
#include "common/wire/bytes.h"

namespace freshet::wire {
namespace {

constexpr std::string_view kEncryptedLead = "FR\x02";
constexpr std::size_t kSaltBytes = 12;
static_assert(kEncryptionOverhead == kEncryptedLead.size() + kSaltBytes + sizeof(std::uint64_t));
/// Well within what one key of AES-GCM may encrypt.
constexpr std::uint32_t kDatagramsPerSalt = 1 << 24;
constexpr std::size_t kMaxNakSenders = 65'536;

bool holds_nak(const std::optional<Datagram>& datagram) {
  return datagram && std::holds_alternative<Nak>(datagram->body);
}

}  // namespace

void Seal::Free::operator()(EVP_MAC_CTX* context) const {
  EVP_MAC_CTX_free(context);
}

Seal::Seal(std::string_view secret, bool encrypt) : encrypt_(encrypt) {
  rekey(secret);
}

void Seal::rekey(std::string_view secret) {
  const std::unique_ptr<EVP_MAC, void (*)(EVP_MAC*)> hmac(EVP_MAC_fetch(nullptr, "HMAC", nullptr), EVP_MAC_free);
  invariant(hmac != nullptr, "OpenSSL has HMAC");
  keys_.clear();
  sending_.reset();
  receiving_.reset();
  for (const std::string_view part : split_secret(secret)) {
    Key& made = keys_.emplace_back(Key{std::string(part)});
    made.mac.reset(EVP_MAC_CTX_new(hmac.get()));
    // A key of its own, so that no tag is also the signature of a request between nodes.
    const std::string key = hmac_sha256(part, "freshet datagrams");
    std::string digest = "SHA256";
    const OSSL_PARAM params[] = {OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                                 OSSL_PARAM_construct_end()};
    invariant(made.mac &&
                  EVP_MAC_init(made.mac.get(), reinterpret_cast<const unsigned char*>(key.data()), key.size(), params),
              "OpenSSL has HMAC-SHA256");
  }
}

std::string Seal::close(std::string bytes) {
  if (encrypt_) {
    return close_encrypted(bytes);
  }
  bytes.append(tag(keys_.front(), bytes));
  return bytes;
}

// The salt is random, so no stored state can bring a key back. The nonce follows the clock, so that not even a process
// that is resumed twice from one snapshot of its memory counts through the same ones again.
std::string Seal::close_encrypted(std::string_view bytes) {
  if (!sending_ || ++sent_ == kDatagramsPerSalt) {
    sending_.emplace(keys_.front().secret, random_bytes(kSaltBytes));
    sent_ = 0;
  }
  const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
  last_nonce_ = std::max(last_nonce_ + 1, static_cast<std::uint64_t>(now.count()));
  std::string out;
  out.reserve(kEncryptionOverhead + bytes.size() + kTagBytes);
  out.append(kEncryptedLead).append(sending_->salt());
  append(out, last_nonce_);
  sending_->encrypt(last_nonce_, bytes, out);
  return out;
}

std::optional<Datagram> Seal::open(std::string_view bytes, std::string& plain) {
  if (bytes.starts_with(kEncryptedLead)) {
    return open_encrypted(bytes, plain);
  }
  if (bytes.size() < kTagBytes) {
    return std::nullopt;
  }
  const std::string_view body = bytes.substr(0, bytes.size() - kTagBytes);
  const auto fits = [&](const Key& key) { return secrets_equal(tag(key, body), bytes.substr(body.size())); };
  std::optional<Datagram> datagram = std::ranges::any_of(keys_, fits) ? parse(body) : std::nullopt;
  if (encrypt_ && holds_nak(datagram)) {
    return std::nullopt;
  }
  return datagram;
}

std::optional<Datagram> Seal::open_encrypted(std::string_view bytes, std::string& plain) {
  ByteReader in(bytes.substr(kEncryptedLead.size()));
  const std::string_view salt = in.bytes(kSaltBytes);
  const auto nonce = in.read<std::uint64_t>();
  const std::string_view header = bytes.substr(0, kEncryptionOverhead);
  if (in.failed()) {
    return std::nullopt;
  }
  const auto opens = [&](const Key& key) {
    Cipher cipher(key.secret, salt);
    const bool authentic = cipher.decrypt(nonce, header, in.rest(), plain);
    if (authentic) {
      receiving_ = std::move(cipher);
    }
    return authentic;
  };
  const bool is_known = receiving_ && receiving_->salt() == salt;
  if (is_known ? !receiving_->decrypt(nonce, header, in.rest(), plain) : std::ranges::none_of(keys_, opens)) {
    return std::nullopt;
  }
  // Data and heartbeats are numbered, and repairs are repeats; only a NAK would act again.
  std::optional<Datagram> datagram = parse(plain);
  if (holds_nak(datagram) && !is_new_nak(salt, nonce)) {
    return std::nullopt;
  }
  return datagram;
}

bool Seal::is_new_nak(std::string_view salt, std::uint64_t nonce) {
  if (last_naks_.size() > kMaxNakSenders) {
    last_naks_.erase(std::ranges::min_element(last_naks_, {}, [](const auto& sender) { return sender.second; }));
  }
  std::uint64_t& last = last_naks_[std::string(salt)];
  return nonce > std::exchange(last, std::max(last, nonce));
}

std::string_view Seal::tag(const Key& key, std::string_view bytes) {
  std::size_t size = 0;
  invariant(EVP_MAC_init(key.mac.get(), nullptr, 0, nullptr) &&
                EVP_MAC_update(key.mac.get(), reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()) &&
                EVP_MAC_final(key.mac.get(), digest_.data(), &size, digest_.size()),
            "a keyed HMAC does not fail");
  return {reinterpret_cast<const char*>(digest_.data()), kTagBytes};
}

}  // namespace freshet::wire
