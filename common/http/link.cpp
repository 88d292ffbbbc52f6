#include "common/http/link.h"

#include <algorithm>
#include <boost/asio/write.hpp>
#include <cstring>

#include "common/runtime/crypto.h"
#include "common/runtime/secrets.h"

namespace freshet::http {
namespace {

/// After so long, the answers so far are sent and the loop's other connections get a turn.
constexpr auto kLinkTurn = std::chrono::milliseconds(1);

}  // namespace

/// Give OpenSSL the pre-shared key, which goes by the id of its secret.
struct Link::KeyCallbacks {
  /// Asio has taken the application's usual place.
  static int slot() {
    static const int index = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
    return index;
  }

  static Link& link_of(SSL* tls) { return *static_cast<Link*>(SSL_get_ex_data(tls, slot())); }

  static unsigned write_key(std::string_view secret, unsigned char* key, unsigned room) {
    const std::string derived = hmac_sha256(secret, "freshet link");
    if (derived.size() > room) {
      return 0;
    }
    std::ranges::copy(derived, key);
    return derived.size();
  }

  static unsigned offer(SSL* tls, const char* /*hint*/, char* identity, unsigned identity_room, unsigned char* key,
                        unsigned key_room) {
    const std::string& secret = link_of(tls).secret_;
    const std::string name = std::to_string(secret_id(secret));
    if (name.size() >= identity_room) {
      return 0;
    }
    std::memcpy(identity, name.c_str(), name.size() + 1);
    return write_key(secret, key, key_room);
  }

  static unsigned find(SSL* tls, const char* identity, unsigned char* key, unsigned key_room) {
    Link& link = link_of(tls);
    for (const std::string& secret : link.accepted_secrets_) {
      if (std::to_string(secret_id(secret)) == identity) {
        link.secret_ = secret;
        return write_key(secret, key, key_room);
      }
    }
    return 0;
  }
};

Link::Link(Socket socket, Loop& loop, std::size_t message_limit)
    : loop_(loop), socket_(std::move(socket)), reader_(message_limit) {}

void Link::handshake_as_caller(std::string secret) {
  secret_ = std::move(secret);
  handshake(asio::ssl::stream_base::client);
}

void Link::handshake_as_callee(std::vector<std::string> accepted_secrets) {
  accepted_secrets_ = std::move(accepted_secrets);
  handshake(asio::ssl::stream_base::server);
}

// There are no tickets and no early data, and each handshake has a key exchange of its own: what was recorded can be
// neither replayed nor, once the secret is known, read.
void Link::handshake(asio::ssl::stream_base::handshake_type role) {
  asio::ssl::context context(asio::ssl::context::tlsv13);
  SSL_CTX* const settings = context.native_handle();
  SSL_CTX_set_ciphersuites(settings, "TLS_AES_128_GCM_SHA256");
  SSL_CTX_set_num_tickets(settings, 0);
  SSL_CTX_set_session_cache_mode(settings, SSL_SESS_CACHE_OFF);
  if (role == asio::ssl::stream_base::client) {
    SSL_CTX_set_psk_client_callback(settings, KeyCallbacks::offer);
    SSL_CTX_set_verify(settings, SSL_VERIFY_PEER, nullptr);  // It trusts no certificate, so only the key will do.
  } else {
    SSL_CTX_set_psk_server_callback(settings, KeyCallbacks::find);
  }
  tls_ = std::make_unique<asio::ssl::stream<Socket&>>(socket_, context);
  SSL_set_ex_data(tls_->native_handle(), KeyCallbacks::slot(), this);
  SSL_clear_mode(tls_->native_handle(), SSL_MODE_RELEASE_BUFFERS);
  tls_->async_handshake(role, [this, self = shared_from_this()](ErrorCode failure) {
    const bool used_key = SSL_session_reused(tls_->native_handle()) == 1;
    if (failure || !used_key || closed_) {
      return close(failure ? failure : ErrorCode(asio::error::access_denied));
    }
    opened_ = true;
    flush();
    read();
  });
}

void Link::read() {
  const std::span<char> space = reader_.space();
  tls_->async_read_some(asio::buffer(space.data(), space.size()),
                        [this, self = shared_from_this()](ErrorCode failure, std::size_t count) {
                          if (failure) {
                            return close(failure);
                          }
                          reader_.received(count);
                          traffic_bytes_ += count;
                          heard_at_ = Clock::now();
                          dispatch();
                        });
}

void Link::dispatch() {
  const TimePoint until = Clock::now() + kLinkTurn;
  bool drained = false;
  dispatching_ = true;
  do {
    std::optional<FrameReader::Message> message = closed_ ? std::nullopt : reader_.next();
    drained = !message;
    if (message) {
      on_message(std::move(*message));
    }
  } while (!drained && Clock::now() < until);
  dispatching_ = false;
  flush();
  if (!drained) {
    loop_.post([self = shared_from_this()] { self->dispatch(); });
  } else if (!closed_) {
    read();
  }
}

void Link::flush() {
  if (!opened_ || closed_ || dispatching_ || writing_since_ != TimePoint::max() || writer_.empty()) {
    return;
  }
  writer_.take(sending_);
  traffic_bytes_ += sending_.size();
  writing_since_ = Clock::now();
  asio::async_write(*tls_, asio::buffer(std::as_const(sending_)),
                    [this, self = shared_from_this()](ErrorCode failure, std::size_t) {
                      writing_since_ = TimePoint::max();
                      failure ? close(failure) : flush();
                    });
}

void Link::flush_soon() {
  if (!std::exchange(flush_is_posted_, true)) {
    loop_.post([self = shared_from_this()] {
      self->flush_is_posted_ = false;
      self->flush();
    });
  }
}

void Link::close(ErrorCode why) {
  if (std::exchange(closed_, true)) {
    return;
  }
  const auto self = shared_from_this();
  ErrorCode ignored;
  std::ignore = socket_.close(ignored);
  writer_ = {};
  on_close(why);
}

}  // namespace freshet::http
