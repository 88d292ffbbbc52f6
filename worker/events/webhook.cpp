#include "worker/events/webhook.h"

#include <fmt/format.h>

#include <memory>

#include "common/runtime/crypto.h"
#include "worker/runtime/web_client.h"

namespace freshet::events {
namespace {

constexpr std::size_t kAnswerKept = 500;

std::vector<std::string> read_signing_keys(const ConfigValue& value) {
  constexpr std::string_view kPrefix = "whsec_";
  std::vector<std::string> keys;
  for (const std::string& secret : value.strings()) {
    std::optional<std::string> key = decode_base64(secret.substr(secret.starts_with(kPrefix) ? kPrefix.size() : 0));
    if (!key || key->empty()) {
      value.fail("must be whsec_ and base64; make one with: echo whsec_$(openssl rand -base64 32)");
    }
    keys.push_back(std::move(*key));
  }
  return keys;
}

std::vector<std::string> read_headers(const ConfigValue& table) {
  std::vector<std::string> headers = {"Content-Type: application/json"};
  for (const ConfigValue& value : table.members()) {
    headers.push_back(value.key() + ": " + value.string());
    if (headers.back().find_first_of("\r\n") != std::string::npos) {
      value.fail("must not hold a line break");
    }
  }
  return headers;
}

}  // namespace

std::string webhook_signature(const std::vector<std::string>& keys, std::string_view id, std::int64_t unix_seconds,
                              std::string_view body) {
  const std::string message = fmt::format("{}.{}.{}", id, unix_seconds, body);
  std::string signatures;
  for (const std::string& key : keys) {
    signatures += (signatures.empty() ? "v1," : " v1,") + base64(hmac_sha256(key, message));
  }
  return signatures;
}

Handler webhook_handler(const ConfigValue& consumer) {
  std::string url = consumer["webhook"].string();
  if (!worker::is_web_url(url)) {
    consumer["webhook"].fail("must be a URL that starts with http:// or https://");
  }
  return [url = std::move(url), keys = read_signing_keys(consumer["secret"]), fixed = read_headers(consumer["headers"]),
          client = std::make_shared<worker::WebClient>()](const Event& event, const std::string& json,
                                                          const worker::Heartbeat& heartbeat) {
    const auto now = std::chrono::floor<std::chrono::seconds>(wall_now()).time_since_epoch().count();
    std::vector<std::string> headers = fixed;
    headers.push_back("webhook-id: " + event.id);
    headers.push_back(fmt::format("webhook-timestamp: {}", now));
    headers.push_back("Idempotency-Key: " + event.id);
    if (!keys.empty()) {
      headers.push_back("webhook-signature: " + webhook_signature(keys, event.id, now, json));
    }
    std::string answer;
    const long status = client->send(
        {.url = url, .headers = std::move(headers), .body = json},
        [&](std::string_view piece) { answer += piece.substr(0, kAnswerKept - answer.size()); }, heartbeat);
    if (status / 100 != 2) {
      throw std::runtime_error(fmt::format("HTTP status {}{}{}", status, answer.empty() ? "" : ": ", answer));
    }
  };
}

}  // namespace freshet::events
