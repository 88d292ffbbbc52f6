#include "searchnode/analysis/html.h"

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

namespace freshet::analysis {
namespace {

// clang-format off
constexpr auto kUnseenElements = std::to_array<std::string_view>({
    "iframe", "noscript", "script", "style", "svg", "template", "title"});
/// These may stand inside a word. Any other element parts the text around it.
constexpr auto kInlineElements = std::to_array<std::string_view>({
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "del", "em", "font", "i", "ins", "mark", "s", "small", "span",
    "strike", "strong", "sub", "sup", "tt", "u", "wbr"});
// clang-format on

/// The parser searches its open elements at each end tag, so their number must be bounded.
constexpr int kDeepestNesting = 2000;

/// Takes the events of libxml2's parser, which builds no tree.
class VisibleTextReader {
 public:
  std::string read(std::string_view html) && {
    // The parser would take bytes that are not UTF-8, or a <meta>, as a reason to change the encoding.
    std::string page = "<body>";
    icu::UnicodeString::fromUTF8(html).findAndReplace(icu::UnicodeString(UChar32{0}), u" ").toUTF8String(page);
    const std::unique_ptr<htmlParserCtxt, decltype(&htmlFreeParserCtxt)> parser(htmlNewParserCtxt(),
                                                                                htmlFreeParserCtxt);
    if (!parser) throw std::bad_alloc();
    parser_ = parser.get();
    parser->_private = this;
    *parser->sax = {};
    parser->sax->startElement = [](void* context, const xmlChar* name, const xmlChar**) { of(context).tag(name, 1); };
    parser->sax->endElement = [](void* context, const xmlChar* name) { of(context).tag(name, -1); };
    parser->sax->characters = [](void* context, const xmlChar* text, int size) {
      of(context).append({reinterpret_cast<const char*>(text), static_cast<std::size_t>(size)});
    };
    parser->sax->ignorableWhitespace = parser->sax->characters;
    htmlCtxtReadMemory(parser.get(), page.data(), static_cast<int>(page.size()), nullptr, "UTF-8",
                       HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC);
    if (text_.ends_with(' ')) text_.pop_back();
    return std::move(text_);
  }

 private:
  static VisibleTextReader& of(void* context) {
    return *static_cast<VisibleTextReader*>(static_cast<htmlParserCtxt*>(context)->_private);
  }

  void tag(const xmlChar* element, int step) {
    const std::string_view name = reinterpret_cast<const char*>(element);
    if (std::ranges::count(kUnseenElements, name) > 0) unseen_ = std::max(0, unseen_ + step);
    if (std::ranges::count(kInlineElements, name) == 0) append(" ");
    depth_ += step;
    if (depth_ > kDeepestNesting) xmlStopParser(parser_);
  }

  void append(std::string_view text) {
    if (unseen_ > 0) return;
    for (const char c : text) {
      if (static_cast<unsigned char>(c) > ' ') {
        text_ += c;
      } else if (!text_.empty() && text_.back() != ' ') {
        text_ += ' ';
      }
    }
  }

  htmlParserCtxt* parser_ = nullptr;
  std::string text_;
  int unseen_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string visible_text(std::string_view html) {
  [[maybe_unused]] static const bool kInitialized = (xmlInitParser(), true);
  return VisibleTextReader().read(html);
}

std::string html_parser_version() {
  return std::string("libxml2 ") + xmlParserVersion;
}

}  // namespace freshet::analysis
