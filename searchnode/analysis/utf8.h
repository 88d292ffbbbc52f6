#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace freshet::analysis {

inline bool starts_character(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

bool is_ascii(std::string_view text);
std::size_t count_letters(std::string_view text);
/// The code point at `at`, which is moved past it. U+FFFD for bytes that are not UTF-8.
char32_t next_letter(std::string_view text, std::size_t& at);
std::u32string letters_of(std::string_view text);
std::string utf8_of(char32_t letter);
/// The longest beginning of `text` that has at most `bytes` and ends between characters.
std::string_view truncated(std::string_view text, std::size_t bytes);

}  // namespace freshet::analysis
