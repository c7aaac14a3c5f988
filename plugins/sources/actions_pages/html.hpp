// The few things that are asked of a page, on top of Gumbo.
#pragma once

#include <gumbo.h>

#include <functional>
#include <string>
#include <vector>

#include "html_limits.hpp"

namespace flakecast::pages {

/// An element of a Document. One that was not found is false, and has no text, attributes or children.
class Element {
 public:
  using Test = std::function<bool(const Element&)>;

  explicit Element(const GumboNode* node = nullptr) : node_(node) {}
  explicit operator bool() const { return node_ != nullptr; }

  bool is(std::string_view tag) const;
  std::string_view attribute(const char* name) const;
  bool has_class(std::string_view name) const;

  /// The outermost elements inside this one that pass, in the order of the page.
  std::vector<Element> all(const Test& test) const;
  Element first(const Test& test) const;

  /// Each piece of text inside it, trimmed.
  std::vector<std::string_view> texts() const;
  /// Those pieces, with single spaces between all words.
  std::string text() const;

 private:
  /// Visits what is inside, and goes into a node only if `visit` returns true.
  void walk(const std::function<bool(const GumboNode&)>& visit) const;

  const GumboNode* node_;
};

class Document {
 public:
  /// `html` must outlive this. Throws Error if it is past a limit.
  explicit Document(std::string_view html) : output_(parser_.parse(html)) {}

  Element root() const { return Element(output_->root); }

 private:
  LimitedParser parser_;
  const GumboOutput* output_;
};

Element::Test tag_is(std::string_view tag);
Element::Test class_is(std::string_view name);
/// `name` and `part` must outlive the test.
Element::Test attribute_has(const char* name, std::string_view part);

}  // namespace flakecast::pages
