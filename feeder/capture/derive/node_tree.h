#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::derive {

using Oid = std::uint32_t;

/// A part of a `pg_node_tree`, the form in which the catalogue holds a query that PostgreSQL has parsed and analysed:
/// a node such as `{VAR :varno 1 :varattno 2}`, a list, or a token. Its getters throw `FormatError`.
struct TreeNode {
  /// A node's type, or the token. Empty for a list, and for a null.
  std::string text = {};
  /// A node's fields, or a list's elements. A field of several tokens, such as a constant's bytes, is a list.
  std::vector<TreeNode> children = {};
  std::string field = {};  ///< the name under which its parent node holds it

  bool empty() const { return text.empty() && children.empty(); }
  bool is(std::string_view type) const { return text == type; }
  const TreeNode& operator[](std::string_view name) const;
  /// A list's element, counted from 1 as PostgreSQL does.
  const TreeNode& nth(std::int64_t number) const;

  std::int64_t integer() const;
  Oid oid() const { return static_cast<Oid>(integer()); }
  bool boolean() const { return text == "true"; }
};

/// Throws `FormatError`, also for a tree that is nested more than 2,000 deep.
TreeNode read_node_tree(std::string_view text);

}  // namespace freshet::derive
