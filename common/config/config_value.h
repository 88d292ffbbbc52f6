#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// A value in the config file, or the absence of one. Whatever is wrong with it throws a `UsageError` that names the
/// file, the line and the key. This is the only door to toml++, whose header is slow to compile.
class ConfigValue {
 public:
  /// The root table of a file.
  static ConfigValue load(const std::string& path);
  static ConfigValue parse(std::string_view text, const std::string& name);

  /// False if the key is absent.
  explicit operator bool() const { return node_ != nullptr; }
  bool is_string() const;
  bool is_table() const;
  bool is_array() const;

  /// A table's member, which may be absent. An absent table has no members.
  ConfigValue operator[](std::string_view key) const;
  /// Refuses a table that has any other key.
  void allow_only(const std::vector<std::string_view>& keys) const;
  /// A table's members in the order of the file, or an array's elements.
  std::vector<ConfigValue> members() const;
  std::vector<ConfigValue> elements() const;
  /// The key under which this value stands.
  const std::string& key() const { return key_; }

  // Without a fallback, the value is required.
  /// With `${NAME}` replaced from the environment; `$${` stands for `${`.
  std::string string(const std::optional<std::string>& fallback = {}) const;
  /// An array of strings, or one string. Empty if absent.
  std::vector<std::string> strings() const;
  std::int64_t integer(std::int64_t min, std::int64_t max, std::optional<std::int64_t> fallback = {}) const;
  double number(double min, double max, std::optional<double> fallback = {}) const;
  bool boolean(std::optional<bool> fallback = {}) const;
  /// Positive, such as "1.5s".
  std::chrono::milliseconds duration(std::optional<std::chrono::milliseconds> fallback = {}) const;
  /// The position of the string among `choices`.
  std::size_t one_of(const std::vector<std::string_view>& choices, std::optional<std::size_t> fallback = {}) const;

  /// On one line, with the environment put into its strings, so that it reads back alike anywhere.
  std::string to_toml() const;

  /// `freshet.toml:12: collections.items.key`
  std::string where() const;
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  struct File;
  ConfigValue child(const void* node, std::string key, std::string path) const;
  [[noreturn]] void fail_type(std::string_view expected) const;

  std::shared_ptr<const File> file_;
  const void* node_ = nullptr;  ///< a toml::node in `file_`
  std::string key_;
  std::string path_;
  std::uint32_t line_ = 0;
};

}  // namespace freshet
