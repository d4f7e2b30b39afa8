#include "actions/yaml.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <sstream>
#include <utility>

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "actions/syntax_hints.hpp"
#include "actions/text.hpp"

namespace actions::yaml {
namespace {

constexpr std::size_t max_depth = 32;
constexpr std::size_t max_expanded_bytes = std::size_t{4} << 20;

Position position_of(const YAML::Mark& mark) {
  return {std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
}

struct Refusal : std::exception {
  Refusal(Position at, std::string message, std::string cure) : mistake{at, std::move(message), std::move(cure)} {}
  Mistake mistake;
};

// yaml-cpp's own nodes share aliases and have no limits, so a few lines could stand for a tree too large to walk.
class Builder : public YAML::EventHandler {
 public:
  // `source` is the text that the marks point into, or empty.
  explicit Builder(std::string_view source) : source_(source) {}

  Node take() { return std::move(root_); }

  void OnDocumentStart(const YAML::Mark&) override { anchors_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({.at = position_of(mark)}, anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end())
      throw Refusal(position_of(mark), "an alias stands within its own anchor", "Remove it.");
    charge_tree(found->second, position_of(mark), open_.size());
    Node copy = found->second;
    copy.at = position_of(mark);
    add(std::move(copy), YAML::NullAnchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    const Position at = position_of(mark);
    check_tag(tag, mark);
    if (!is_utf8(value) || value.contains('\0')) throw Refusal(at, "this is not UTF-8 text", "Save the file as UTF-8.");
    add({.type = Node::Type::text, .at = at, .text = value, .quoted = tag != "?"}, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open(Node::Type::list, mark, tag, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open(Node::Type::map, mark, tag, anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Open {
    Node node;
    YAML::anchor_t anchor;
    std::optional<Node> key;
  };

  void check_tag(const std::string& tag, const YAML::Mark& mark) const {
    // YAML drops the `!` of `run: ! grep`, and yaml-cpp reports that tag just as it does quotes.
    const bool is_bare = tag == "!" && std::cmp_less(mark.pos, source_.size()) && source_[mark.pos] == '!';
    if (!is_bare && (tag.size() <= 1 || tag == "tag:yaml.org,2002:str")) return;
    throw Refusal(position_of(mark), "YAML reads an unquoted `!` as a tag",
                  "Put the value in quotes, as in \"!Drafts/**\".");
  }

  void charge(const Node& node, Position at, std::size_t depth) {
    if (depth > max_depth) throw Refusal(at, fmt::format("this is nested over {} deep", max_depth), "Flatten it.");
    bytes_ += sizeof(Node) + node.key.size() + node.text.size();
    if (bytes_ > max_expanded_bytes) {
      throw Refusal(at, "the file has too many values, with its aliases expanded", "Move long lists into a script.");
    }
  }

  void charge_tree(const Node& node, Position at, std::size_t depth) {
    charge(node, at, depth);
    for (const Node& child : node.children) charge_tree(child, at, depth + 1);
  }

  void open(Node::Type type, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
    check_tag(tag, mark);
    const Position at = position_of(mark);
    open_.push_back({.node = {.type = type, .at = at}, .anchor = anchor});
    charge(open_.back().node, at, open_.size());
  }

  void close() {
    Open closed = std::move(open_.back());
    open_.pop_back();
    add(std::move(closed.node), closed.anchor);
  }

  void add(Node node, YAML::anchor_t anchor) {
    charge(node, node.at, open_.size());
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.type == Node::Type::map) {
      if (!parent.key) {
        parent.key = std::move(node);
        return;
      }
      node.key = std::move(parent.key->text);
      node.key_at = parent.key->at;
      if (node.type == Node::Type::empty) node.at = node.key_at;
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  std::string_view source_;
  Node root_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::size_t bytes_ = 0;
};

Node only_document(std::string_view text) {
  const bool is_wide = text.contains('\0');
  // yaml-cpp lets the end of the input close an open quote, but not an end-of-document mark. UTF-16 goes without one.
  const bool markable = text.ends_with('\n') && !is_wide;
  std::istringstream stream(std::string(text) + (markable ? "...\n" : ""));
  YAML::Parser parser(stream);
  Builder builder(is_wide ? "" : text);
  Node document;
  while (parser.HandleNextDocument(builder)) {
    Node next = builder.take();
    if (next.type == Node::Type::empty) continue;
    if (document.type != Node::Type::empty) {
      throw Refusal(next.at, "this stands outside the file's first YAML document",
                    "Check its indentation, or give each action a file of its own.");
    }
    document = std::move(next);
  }
  return document;
}

}  // namespace

std::expected<Node, Mistake> load(std::string text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  // YAML allows a lone CR as a line end, and yaml-cpp does not.
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  if (auto flat = find_lost_indentation(text)) return std::unexpected(std::move(*flat));
  try {
    return only_document(text);
  } catch (const Refusal& refusal) {
    return std::unexpected(refusal.mistake);
  } catch (const YAML::Exception& failure) {
    return std::unexpected(explain_syntax_error(text, position_of(failure.mark), failure.msg));
  }
}

}  // namespace actions::yaml
