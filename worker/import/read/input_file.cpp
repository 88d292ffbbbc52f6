#include "worker/import/read/input_file.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "common/http/web_client.h"
#include "common/runtime/error.h"

namespace freshet::importing {
namespace {

constexpr std::uint64_t kMaxCopiedBytes = 64ULL << 30;

std::shared_ptr<std::FILE> owning(std::FILE* file) {
  return file == nullptr ? nullptr : std::shared_ptr<std::FILE>(file, [](std::FILE* open) { std::fclose(open); });
}

}  // namespace

InputFile::InputFile(const std::string& from, const worker::Heartbeat& heartbeat) {
  if (http::is_web_url(from)) {
    download(from, heartbeat);
    return;
  }
  if (from == "-") {
    copy(stdin, heartbeat);
    return;
  }
  const File opened = owning(std::fopen(from.c_str(), "rbe"));
  struct stat status{};
  if (!opened || fstat(fileno(opened.get()), &status) != 0 || S_ISDIR(status.st_mode)) {
    throw UsageError(fmt::format("cannot read {}: {}", from, std::strerror(opened ? EISDIR : errno)));
  }
  if (S_ISREG(status.st_mode)) {
    file_ = opened;
    size_ = status.st_size;
  } else {
    copy(opened.get(), heartbeat);
  }
}

std::size_t InputFile::read(std::uint64_t offset, std::span<char> buffer) const {
  const ssize_t size = pread(fileno(file_.get()), buffer.data(), buffer.size(), static_cast<off_t>(offset));
  if (size < 0) {
    throw std::system_error(errno, std::generic_category(), "reading the file");
  }
  return size;
}

void InputFile::download(const std::string& url, const worker::Heartbeat& heartbeat) {
  create_temporary();
  try {
    const long status =
        http::WebClient().send({.url = url}, [this](std::string_view piece) { append(piece); }, heartbeat).status;
    if (status != 200) {
      throw std::runtime_error(fmt::format("HTTP status {}", status));
    }
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot fetch {}: {}", http::redacted_url(url), error.what()));
  }
}

void InputFile::copy(std::FILE* stream, const worker::Heartbeat& heartbeat) {
  create_temporary();
  std::array<char, 65536> buffer{};
  while (std::feof(stream) == 0) {
    append({buffer.data(), std::fread(buffer.data(), 1, buffer.size(), stream)});
    if (std::ferror(stream) != 0) {
      throw std::system_error(errno, std::generic_category(), "reading the input");
    }
    heartbeat();
  }
}

void InputFile::create_temporary() {
  std::string path = std::filesystem::temp_directory_path() / "freshet-import-XXXXXX";
  file_ = owning(fdopen(mkstemp(path.data()), "w+b"));
  if (!file_) {
    throw std::runtime_error(fmt::format("cannot create {}; set TMPDIR", path));
  }
  unlink(path.c_str());
}

void InputFile::append(std::string_view bytes) {
  size_ += bytes.size();
  if (size_ > kMaxCopiedBytes) {
    throw std::runtime_error("the input is over 64 GB; save it as a file first");
  }
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() || std::fflush(file_.get()) != 0) {
    throw std::system_error(errno, std::generic_category(), "copying the input to TMPDIR");
  }
}

}  // namespace freshet::importing
