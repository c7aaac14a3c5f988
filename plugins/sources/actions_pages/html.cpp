#include "html.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <flakecast/text.hpp>

namespace flakecast::pages {

bool Element::is(std::string_view tag) const {
  if (!node_) return false;
  const GumboElement& element = node_->v.element;
  if (element.tag != GUMBO_TAG_UNKNOWN) return tag == gumbo_normalized_tagname(element.tag);
  const std::string_view written(element.original_tag.data, element.original_tag.length);
  return !written.empty() && to_lower(written.substr(1, written.find_first_of(" \t\n/>") - 1)) == tag;
}

std::string_view Element::attribute(const char* name) const {
  const GumboAttribute* found = node_ ? gumbo_get_attribute(&node_->v.element.attributes, name) : nullptr;
  return found ? found->value : "";
}

bool Element::has_class(std::string_view name) const {
  return std::ranges::count(split(attribute("class"), ' '), name, trim) > 0;
}

void Element::walk(const std::function<bool(const GumboNode&)>& visit) const {
  if (!node_) return;
  for (std::vector<const GumboNode*> pending{node_}; !pending.empty();) {
    const GumboNode* node = pending.back();
    pending.pop_back();
    if ((node != node_ && !visit(*node)) || node->type != GUMBO_NODE_ELEMENT) continue;
    const GumboVector& children = node->v.element.children;
    for (size_t index = children.length; index-- > 0;) pending.push_back(static_cast<GumboNode*>(children.data[index]));
  }
}

std::vector<Element> Element::all(const Test& test) const {
  std::vector<Element> found;
  walk([&](const GumboNode& node) {
    const bool passes = node.type == GUMBO_NODE_ELEMENT && test(Element(&node));
    if (passes) found.emplace_back(&node);
    return !passes;
  });
  return found;
}

Element Element::first(const Test& test) const {
  const std::vector<Element> found = all(test);
  return found.empty() ? Element() : found.front();
}

std::vector<std::string_view> Element::texts() const {
  std::vector<std::string_view> pieces;
  walk([&](const GumboNode& node) {
    if (node.type == GUMBO_NODE_TEXT) pieces.push_back(trim(node.v.text.text));
    return true;
  });
  return pieces;
}

std::string Element::text() const {
  static const RE2 spaces(R"([\s\x{a0}]+)");
  std::string joined;
  for (const std::string_view piece : texts()) joined.append(piece) += ' ';
  RE2::GlobalReplace(&joined, spaces, " ");
  return std::string(trim(joined));
}

Element::Test tag_is(std::string_view tag) {
  return [tag](const Element& element) { return element.is(tag); };
}

Element::Test class_is(std::string_view name) {
  return [name](const Element& element) { return element.has_class(name); };
}

Element::Test attribute_has(const char* name, std::string_view part) {
  return [=](const Element& element) { return element.attribute(name).find(part) != std::string_view::npos; };
}

}  // namespace flakecast::pages
