#include "searchnode/index/storage/archive.h"

#include <xxhash.h>

#include <istream>
#include <ostream>
#include <string>

namespace freshet::index {

void ArchiveWriter::write(const void* data, std::size_t size) {
  checksum_ = XXH3_64bits_withSeed(data, size, checksum_);
  out_.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  out_.write(reinterpret_cast<const char*>(&checksum_), sizeof checksum_);
}

void ArchiveReader::read(void* data, std::size_t size) {
  std::uint64_t stated = 0;
  in_.read(static_cast<char*>(data), static_cast<std::streamsize>(size));
  in_.read(reinterpret_cast<char*>(&stated), sizeof stated);
  require(!in_.fail(), "it ends too soon");
  checksum_ = XXH3_64bits_withSeed(data, size, checksum_);
  require(stated == checksum_, "a checksum is wrong");
}

void ArchiveReader::require(bool holds, const char* otherwise) {
  if (!holds) {
    throw FormatError(std::string("the checkpoint is damaged: ") + otherwise);
  }
}

}  // namespace freshet::index
