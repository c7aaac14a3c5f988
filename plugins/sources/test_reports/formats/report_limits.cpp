#include "formats/report_limits.hpp"

#include <algorithm>
#include <flakecast/limits.hpp>
#include <flakecast/masking.hpp>
#include <flakecast/text.hpp>
#include <utility>

namespace flakecast::reports {
namespace {

constexpr size_t kLongestSharedName = 1024;
constexpr size_t kMostTries = 1'000'000;
constexpr size_t kMostNameBytes = size_t{64} << 20;
constexpr size_t kMostXmlParts = 5'000'000;
constexpr size_t kMostXmlAttributes = 200;

BadReport past_limit(size_t limit, std::string_view what, uint64_t line = 0) {
  return {line, fmt::format("it has more than the limit of {} {}", with_commas(static_cast<int64_t>(limit)), what)};
}

class ShapeCheck : public pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (std::cmp_greater_equal(depth(), kDeepestNesting))
      throw BadReport(0, fmt::format("its elements are nested deeper than the limit of {}", kDeepestNesting));
    if (std::cmp_greater(std::distance(node.attributes_begin(), node.attributes_end()), kMostXmlAttributes))
      throw past_limit(kMostXmlAttributes, fmt::format("attributes in one <{}>", shorten(node.name(), 50)));
    return true;
  }
};

/// The nodes and attributes that pugixml makes of the markup that `text` starts with, and of the text before it.
/// Returns the length of the markup.
size_t count_markup(std::string_view text, bool follows_text, size_t& parts) {
  parts += follows_text;
  if (text.starts_with("<![CDATA[")) {
    ++parts;
    return std::min(text.find("]]>"), text.size());
  }
  if (text.starts_with("<!--")) return std::min(text.find("-->"), text.size());
  parts += !text.starts_with("</");
  size_t at = 1;
  for (; at < text.size() && text[at] != '>' && text[at] != '<'; ++at) {
    if (text[at] != '"' && text[at] != '\'') continue;
    ++parts;
    at = std::min(text.find(text[at], at + 1), text.size() - 1);
  }
  return at;
}

}  // namespace

std::string shared_name(std::string_view name) {
  if (name.size() <= kLongestSharedName) return std::string(name);
  // The host could not recognise a secret that the cut has split. The tag still stands for the name as it was.
  std::string cut = cut_name(name, kLongestSharedName);
  if (!may_hold_token(name)) return cut;
  const std::string_view ending = std::string_view(cut).substr(cut.rfind("…"));
  return shorten(mask_tokens(std::string(name)), kLongestSharedName - ending.size()).append(ending);
}

void CaseTally::add(const TestCase& test) {
  tries_ += test.tries.size();
  if (tries_ > kMostTries) throw past_limit(kMostTries, "results");
  for (const std::string* text : {&test.name, &test.variant, &test.file}) add_text(*text);
}

void CaseTally::add_text(std::string_view text) {
  bytes_ += text.size();
  if (bytes_ > kMostNameBytes) throw past_limit(kMostNameBytes >> 20, "MiB in the names of its tests");
}

void check_xml_size(std::string_view text) {
  if (text.size() <= kMostXmlParts) return;
  size_t parts = 0;
  for (size_t end = 0, start = 0; (start = text.find('<', end)) != std::string_view::npos;) {
    const bool follows_text = end < start && !trim(text.substr(end + 1, start - end - 1)).empty();
    end = start + count_markup(text.substr(start), follows_text, parts);
    if (parts > kMostXmlParts)
      throw past_limit(kMostXmlParts, "elements, attributes and texts",
                       1 + std::ranges::count(text.substr(0, start), '\n'));
  }
}

void check_xml_shape(pugi::xml_document& document) {
  ShapeCheck check;
  document.traverse(check);
}

}  // namespace flakecast::reports
