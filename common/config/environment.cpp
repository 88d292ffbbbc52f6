#include "common/config/environment.h"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <fstream>

#include "common/runtime/error.h"

namespace freshet {
namespace {

constexpr std::size_t kMaxSecretBytes = 64 << 10;

std::string read_secret_file(const std::string& variable, const char* path) {
  const auto refusal = [&](std::string_view why) {
    return UsageError(fmt::format("cannot use {}, which {} names: {}", path, variable, why));
  };
  std::ifstream file(path, std::ios::binary);
  std::string bytes(kMaxSecretBytes + 1, '\0');
  bytes.resize(file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())).gcount());
  if (bytes.size() > kMaxSecretBytes) throw refusal("it is over 64 KiB");
  if (!file.eof()) throw refusal(std::strerror(errno));
  if (bytes.find('\0') != std::string::npos) throw refusal("it is binary or UTF-16; save it as UTF-8");

  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = bytes.find_first_not_of(kSpace);
  if (first == std::string::npos) throw refusal("it is empty");
  return bytes.substr(first, bytes.find_last_not_of(kSpace) + 1 - first);
}

}  // namespace

std::optional<std::string> read_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && *value != '\0') return value;
  const std::string variable = name + "_FILE";
  if (const char* path = std::getenv(variable.c_str()); path != nullptr && *path != '\0') {
    return read_secret_file(variable, path);
  }
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace freshet
