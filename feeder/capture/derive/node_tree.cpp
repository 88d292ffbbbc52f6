#include "feeder/capture/derive/node_tree.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/runtime/error.h"

namespace freshet::derive {
namespace {

constexpr int kMaxTreeDepth = 2000;
constexpr std::string_view kBrackets = "(){}";
constexpr std::string_view kBlanks = " \n\t";

class TreeReader {
 public:
  explicit TreeReader(std::string_view text) : rest_(text) {}

  TreeNode value(int depth) {
    if (depth > kMaxTreeDepth) throw FormatError(fmt::format("the query is nested over {} deep", kMaxTreeDepth));
    const char first = peek();
    TreeNode node;
    if (first == '{') {
      rest_.remove_prefix(1);
      node.text = token();
      // PostgreSQL 13 and 14 have shorter names for these.
      if (node.text == "COALESCE" || node.text == "ARRAY") node.text += "EXPR";
      while (peek() != '}') node.children.push_back(field(depth + 1));
      rest_.remove_prefix(1);
    } else if (first == '(') {
      rest_.remove_prefix(1);
      while (peek() != ')') node.children.push_back(value(depth + 1));
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("<>")) {
      rest_.remove_prefix(2);
    } else {
      node.text = token();
    }
    return node;
  }

 private:
  TreeNode field(int depth) {
    std::string name = token().substr(1);
    TreeNode node = value(depth);  // which may begin with a colon, if it is a name of the user's
    const auto goes_on = [this] { return peek() != ':' && peek() != '}'; };
    if (goes_on()) node = {.children = {std::move(node)}};
    while (goes_on()) node.children.push_back(value(depth));
    node.field = std::move(name);
    return node;
  }

  char peek() {
    rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_not_of(kBlanks)));
    if (rest_.empty()) throw FormatError("PostgreSQL's tree of the query ends early");
    return rest_.front();
  }

  std::string token() {
    peek();
    std::string text;
    for (; !rest_.empty(); rest_.remove_prefix(1)) {
      if (kBrackets.find(rest_.front()) != kBrackets.npos || kBlanks.find(rest_.front()) != kBlanks.npos) break;
      if (rest_.front() == '\\' && rest_.size() > 1) rest_.remove_prefix(1);
      text += rest_.front();
    }
    if (text.empty()) throw FormatError("PostgreSQL's tree of the query has a stray bracket");
    return text;
  }

  std::string_view rest_;
};

}  // namespace

const TreeNode& TreeNode::operator[](std::string_view name) const {
  const auto found = std::ranges::find(children, name, &TreeNode::field);
  if (found != children.end()) return *found;
  throw FormatError(fmt::format("this PostgreSQL's {} nodes have no field {}; upgrade Freshet", text, name));
}

const TreeNode& TreeNode::nth(std::int64_t number) const {
  if (number >= 1 && number <= std::ssize(children)) return children[number - 1];
  throw FormatError(fmt::format("PostgreSQL's tree of the query has no element {} in {}", number, field));
}

std::int64_t TreeNode::integer() const {
  std::int64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc()) return number;
  throw FormatError(fmt::format("PostgreSQL's tree of the query has \"{}\" for the number {}", text, field));
}

TreeNode read_node_tree(std::string_view text) {
  return TreeReader(text).value(0);
}

}  // namespace freshet::derive
