#include "searchnode/analysis/analyzer.h"

#include "searchnode/analysis/tokenizer.h"

namespace freshet::analysis {

struct Analyzer::Buffers {
  AsciiGlyphs ascii;
  UnicodeGlyphs unicode;
  std::vector<Token> tokens;
  std::deque<std::string> composed;

  std::span<const Token> tokenize(const auto& glyphs) {
    tokens.clear();
    composed.clear();
    Tokenizer(glyphs, tokens, composed).run();
    return tokens;
  }
};

Analyzer::Analyzer() : buffers_(std::make_unique<Buffers>()) {}
Analyzer::Analyzer(Analyzer&&) noexcept = default;
Analyzer& Analyzer::operator=(Analyzer&&) noexcept = default;
Analyzer::~Analyzer() = default;

Analyzer& Analyzer::of_this_thread() {
  thread_local Analyzer analyzer;
  return analyzer;
}

std::span<const Token> Analyzer::analyze(std::string_view text) {
  return buffers_->ascii.assign(text) ? buffers_->tokenize(buffers_->ascii) : analyze_unicode(text);
}

std::span<const Token> Analyzer::analyze_unicode(std::string_view text) {
  buffers_->unicode.assign(text);
  return buffers_->tokenize(buffers_->unicode);
}

}  // namespace freshet::analysis
