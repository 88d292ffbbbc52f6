#include "searchnode/analysis/utf8.h"

#include <unicode/utf8.h>

#include <algorithm>

namespace freshet::analysis {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::size_t count_letters(std::string_view text) {
  return std::ranges::count_if(text, starts_character);
}

char32_t next_letter(std::string_view text, std::size_t& at) {
  UChar32 letter = 0;
  U8_NEXT_OR_FFFD(text.data(), at, text.size(), letter);
  return static_cast<char32_t>(letter);
}

std::u32string letters_of(std::string_view text) {
  std::u32string letters;
  for (std::size_t at = 0; at < text.size();) letters += next_letter(text, at);
  return letters;
}

std::string utf8_of(char32_t letter) {
  std::string bytes(U8_MAX_LENGTH, '\0');
  std::size_t size = 0;
  U8_APPEND_UNSAFE(bytes.data(), size, letter);
  bytes.resize(size);
  return bytes;
}

std::string_view truncated(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  while (bytes > 0 && !starts_character(text[bytes])) --bytes;
  return text.substr(0, bytes);
}

}  // namespace freshet::analysis
