#include "client/cpp/cascade_xml.h"

#include <pugixml.hpp>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/status.h"

namespace ocula {
namespace {

std::string Quoted(absl::string_view text) {
  constexpr size_t kLongest = 40;
  return absl::StrCat("'", absl::CHexEscape(text.substr(0, kLongest)), "'");
}

// An element, which errors name by its path.
class Element {
 public:
  explicit Element(pugi::xml_node node) : node_(node) {}

  template <typename... Parts>
  absl::Status Malformed(const Parts&... parts) const {
    return Invalid(" is a malformed cascade: ", Path(node_), parts...);
  }

  bool Has(const char* name) const { return !node_.child(name).empty(); }

  absl::StatusOr<Element> Child(const char* name) const {
    if (!Has(name)) return Malformed(" has no <", name, ">");
    return Element(node_.child(name));
  }

  // Comments may cut the text into pieces.
  std::vector<std::string> Words() const {
    std::string text;
    for (const pugi::xml_node piece : node_.children()) text += piece.value();
    return absl::StrSplit(text, absl::ByAnyChar(" \t\r\n"), absl::SkipEmpty());
  }

  // Reads all the words as rows, given a function that ties a Row's fields.
  template <typename Row, typename Fields>
  absl::Status ReadRows(std::vector<Row>& rows, const Fields& fields) const {
    const std::vector<std::string> words = Words();
    constexpr size_t kLength = std::tuple_size_v<decltype(fields(rows[0]))>;
    if (words.size() % kLength != 0)
      return Malformed(" has ", words.size(), " numbers; it must have a multiple of ", kLength);
    for (auto word = words.begin(); word != words.end(); word += kLength) {
      OCULA_RETURN_IF_ERROR(std::apply([&](auto&... values) { return Parse(&*word, values...); },
                                       fields(rows.emplace_back())));
    }
    return absl::OkStatus();
  }

  template <typename... Numbers>
  absl::Status Read(Numbers&... values) const {
    const std::vector<std::string> words = Words();
    if (words.size() == sizeof...(values)) return Parse(words.data(), values...);
    return Malformed(" has ", words.size(), " numbers; it must have ", sizeof...(values));
  }

  template <typename... Numbers>
  absl::Status ReadChild(const char* name, Numbers&... values) const {
    OCULA_ASSIGN_OR_RETURN(const Element child, Child(name));
    return child.Read(values...);
  }

  using Visit = absl::FunctionRef<absl::Status(const Element&)>;

  // Visits the items of a list: this one, or the child of that name.
  absl::Status ForEach(Visit visit) const {
    for (const pugi::xml_node item : node_.children("_"))
      OCULA_RETURN_IF_ERROR(visit(Element(item)));
    return absl::OkStatus();
  }
  absl::Status ForEachIn(const char* name, Visit visit) const {
    OCULA_ASSIGN_OR_RETURN(const Element list, Child(name));
    return list.ForEach(visit);
  }

 private:
  static std::string Path(pugi::xml_node node) {
    if (node.parent().parent() == node.root()) return "cascade";
    if (absl::string_view(node.name()) != "_")
      return absl::StrCat(Path(node.parent()), ".", node.name());
    int index = 0;
    for (auto before = node.previous_sibling("_"); before; before = before.previous_sibling("_"))
      ++index;
    return absl::StrCat(Path(node.parent()), "[", index, "]");
  }

  absl::Status ParseOne(const std::string& word, int& value) const {
    if (absl::SimpleAtoi(word, &value)) return absl::OkStatus();
    return Malformed(" has ", Quoted(word), " in place of a 32-bit integer");
  }

  // Through a double, as OpenCV and Python do, so that every client has the same hash.
  absl::Status ParseOne(const std::string& word, float& value) const {
    double precise = 0;
    if (!absl::SimpleAtod(word, &precise))
      return Malformed(" has ", Quoted(word), " in place of a number");
    value = static_cast<float>(precise);
    return absl::OkStatus();
  }

  template <typename... Numbers>
  absl::Status Parse(const std::string* words, Numbers&... values) const {
    absl::Status status;
    (status.Update(ParseOne(*words++, values)), ...);
    return status;
  }

  pugi::xml_node node_;
};

using Node = CascadeModel::Node;

auto HaarFields(Node& node) {
  return std::tie(node.left, node.right, node.feature, node.threshold);
}

auto LbpFields(Node& node) {
  std::vector<int>& words = node.subset = std::vector<int>(8);
  return std::tie(node.left, node.right, node.feature, words[0], words[1], words[2], words[3],
                  words[4], words[5], words[6], words[7]);
}

absl::Status ReadStage(const Element& element, bool is_lbp, CascadeModel::Stage& stage) {
  OCULA_RETURN_IF_ERROR(element.ReadChild("stageThreshold", stage.threshold));
  return element.ForEachIn("weakClassifiers", [&](const Element& item) {
    CascadeModel::Tree& tree = stage.trees.emplace_back();
    OCULA_ASSIGN_OR_RETURN(const Element nodes, item.Child("internalNodes"));
    OCULA_RETURN_IF_ERROR(is_lbp ? nodes.ReadRows(tree.nodes, LbpFields)
                                 : nodes.ReadRows(tree.nodes, HaarFields));
    OCULA_ASSIGN_OR_RETURN(const Element leaves, item.Child("leafValues"));
    return leaves.ReadRows(tree.leaves, [](float& leaf) { return std::tie(leaf); });
  });
}

absl::Status ReadHaarFeature(const Element& element, CascadeModel::Feature& feature) {
  int tilted = 0;
  if (element.Has("tilted")) OCULA_RETURN_IF_ERROR(element.ReadChild("tilted", tilted));
  feature.tilted = tilted != 0;
  return element.ForEachIn("rects", [&](const Element& item) {
    auto& [area, weight] = feature.rectangles.emplace_back();
    return item.Read(area.x, area.y, area.width, area.height, weight);
  });
}

absl::Status ReadLbpFeature(const Element& element, CascadeModel::Feature& feature) {
  Rect& cell = feature.rectangles.emplace_back().area;
  return element.ReadChild("rect", cell.x, cell.y, cell.width, cell.height);
}

absl::Status ReadNewFormat(const Element& cascade, CascadeModel& model) {
  if (!cascade.Has("featureType")) return Invalid(" is XML, but not one of OpenCV's cascades");
  const std::vector<std::string> words = cascade.Child("featureType")->Words();
  const std::string kind = words.empty() ? "" : words[0];
  const bool is_lbp = kind == "LBP";
  if (!is_lbp && kind != "HAAR")
    return Invalid(" is a cascade of ", Quoted(kind), " features; they must be 'HAAR' or 'LBP'");
  if (is_lbp) model.feature_type = CascadeModel::FeatureType::kLbp;
  OCULA_RETURN_IF_ERROR(cascade.ReadChild("width", model.window.width));
  OCULA_RETURN_IF_ERROR(cascade.ReadChild("height", model.window.height));
  OCULA_RETURN_IF_ERROR(cascade.ForEachIn("stages", [&](const Element& item) {
    return ReadStage(item, is_lbp, model.stages.emplace_back());
  }));
  return cascade.ForEachIn("features", [&](const Element& item) {
    return (is_lbp ? ReadLbpFeature : ReadHaarFeature)(item, model.features.emplace_back());
  });
}

absl::Status ReadOldBranch(const Element& node, const std::string& side, CascadeModel::Tree& tree,
                           int& branch) {
  if (node.Has((side + "_node").c_str())) return node.ReadChild((side + "_node").c_str(), branch);
  branch = -static_cast<int>(tree.leaves.size());
  return node.ReadChild((side + "_val").c_str(), tree.leaves.emplace_back());
}

absl::Status ReadOldNode(const Element& element, CascadeModel::Tree& tree, CascadeModel& model) {
  Node& node = tree.nodes.emplace_back(Node{.feature = static_cast<int>(model.features.size())});
  OCULA_ASSIGN_OR_RETURN(const Element feature, element.Child("feature"));
  OCULA_RETURN_IF_ERROR(ReadHaarFeature(feature, model.features.emplace_back()));
  OCULA_RETURN_IF_ERROR(element.ReadChild("threshold", node.threshold));
  OCULA_RETURN_IF_ERROR(ReadOldBranch(element, "left", tree, node.left));
  return ReadOldBranch(element, "right", tree, node.right);
}

// Each node has its own feature. As in OpenCV, stages run in order whatever their links say.
absl::Status ReadOldFormat(const Element& cascade, CascadeModel& model) {
  OCULA_RETURN_IF_ERROR(cascade.ReadChild("size", model.window.width, model.window.height));
  return cascade.ForEachIn("stages", [&](const Element& old_stage) {
    CascadeModel::Stage& stage = model.stages.emplace_back();
    OCULA_RETURN_IF_ERROR(old_stage.ReadChild("stage_threshold", stage.threshold));
    return old_stage.ForEachIn("trees", [&](const Element& old_tree) {
      CascadeModel::Tree& tree = stage.trees.emplace_back();
      return old_tree.ForEach([&](const Element& node) { return ReadOldNode(node, tree, model); });
    });
  });
}

}  // namespace

absl::StatusOr<CascadeModel> ParseCascadeXml(absl::string_view xml) {
  pugi::xml_document document;
  // White space between two comments may be all that parts two numbers.
  const pugi::xml_parse_result parsed =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default | pugi::parse_ws_pcdata);
  if (!parsed) {
    return Invalid(" is not well-formed XML: ", absl::AsciiStrToLower(parsed.description()),
                   " at byte ", parsed.offset);
  }
  const Element cascade(document.document_element().find_child(
      [](pugi::xml_node child) { return child.type() == pugi::node_element; }));
  const bool is_old = cascade.Has("size") && cascade.Has("stages");
  CascadeModel model;
  OCULA_RETURN_IF_ERROR((is_old ? ReadOldFormat : ReadNewFormat)(cascade, model));
  return model;
}

}  // namespace ocula
