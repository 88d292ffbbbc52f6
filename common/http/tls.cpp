#include "common/http/tls.h"

#include <utility>

#include <boost/asio/ssl/context.hpp>

#include "common/http/socket.h"
#include "common/runtime/error.h"
#include "common/runtime/log.h"

namespace freshet::http {
namespace {

constexpr auto kCertificateCheck = std::chrono::seconds(1);
/// For TLS 1.2: forward secrecy and AEAD only, as TLS 1.3 has by itself.
constexpr const char* kCiphers = "ECDHE+AESGCM:ECDHE+CHACHA20";

}  // namespace

Certificate::Certificate(std::string chain_path, std::string key_path)
    : chain_path_(std::move(chain_path)), key_path_(std::move(key_path)) {
  load();
}

std::shared_ptr<asio::ssl::context> Certificate::context() {
  const TimePoint now = Clock::now();
  if (now - checked_at_ < kCertificateCheck) {
    return context_;
  }
  checked_at_ = now;
  try {
    if (write_times() != loaded_) {
      load();
      last_error_.clear();
      log::info("read the certificate in {} again", chain_path_);
    }
  } catch (const UsageError& error) {
    if (std::exchange(last_error_, error.what()) != error.what()) {
      log::error("{}; the certificate that was read before stays in use", error.what());
    }
  }
  return context_;
}

Certificate::WriteTimes Certificate::write_times() const {
  std::error_code missing;
  return {std::filesystem::last_write_time(chain_path_, missing), std::filesystem::last_write_time(key_path_, missing)};
}

void Certificate::load() {
  using Context = asio::ssl::context;
  const WriteTimes times = write_times();
  auto context = std::make_shared<Context>(Context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  SSL_CTX_set_cipher_list(context->native_handle(), kCiphers);
  // Or OpenSSL would ask on the terminal.
  context->set_password_callback([](std::size_t, Context::password_purpose) { return std::string(); });
  ErrorCode failure;
  if (context->use_certificate_chain_file(chain_path_, failure)) {
    throw UsageError(fmt::format("cannot read a PEM certificate from {}: {}", chain_path_, failure.message()));
  }
  if (context->use_private_key_file(key_path_, Context::pem, failure) ||
      SSL_CTX_check_private_key(context->native_handle()) != 1) {
    throw UsageError(fmt::format("{} is not the private key of {}, in PEM and without a passphrase: {}", key_path_,
                                 chain_path_, failure ? failure.message() : "it is of another type"));
  }
  context_ = std::move(context);
  loaded_ = times;
}

}  // namespace freshet::http
