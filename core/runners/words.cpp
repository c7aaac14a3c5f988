#include "runners/words.hpp"

#include <re2/re2.h>

#include <boost/algorithm/string/replace.hpp>
#include <flakecast/error.hpp>
#include <flakecast/text.hpp>

namespace flakecast::runners {

Words split_words(std::string_view text) {
  static const RE2 word(R"re((?s)\s*((?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+))re");
  static const RE2 part(R"re((?s)([^'"\\]+)|\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)")re");
  static const RE2 escape(R"re(\\(["\\$`]))re");
  static const RE2 shell_operator(R"(&&?|\|\|?|;|<|\d?>.*)");
  Words words;
  re2::StringPiece rest(text);
  for (std::string typed; RE2::Consume(&rest, word, &typed);) {
    if (RE2::FullMatch(typed, shell_operator))
      throw Error(R"(no shell reads the command, so it cannot hold "{}"; put that in a script)", typed);
    std::string& read = words.emplace_back();
    re2::StringPiece parts(typed);
    for (std::string bare, escaped, single, doubled; RE2::Consume(&parts, part, &bare, &escaped, &single, &doubled);) {
      RE2::GlobalReplace(&doubled, escape, R"(\1)");
      read.append(bare).append(escaped).append(single).append(doubled);
    }
  }
  if (!trim({rest.data(), rest.size()}).empty()) throw Error("the command has a quote that is not closed");
  return words;
}

std::string shell_text(std::span<const std::string> words) {
  static const RE2 needs_no_quotes(R"([\w@%+=:,./-]+)");
  std::string text;
  for (const std::string& word : words) {
    if (!text.empty()) text += ' ';
    text += RE2::FullMatch(word, needs_no_quotes) ? word
                                                  : fmt::format("'{}'", boost::replace_all_copy(word, "'", R"('\'')"));
  }
  return text;
}

}  // namespace flakecast::runners
