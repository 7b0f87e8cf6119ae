#include "Models.h"

#include "Support/LooseJson.h"

#include <simdjson.h>

using namespace wright;
using namespace wright::graphwalker;
namespace lazy = simdjson::ondemand;

namespace {
/// simdjson parses each value as it is asked for, and throws at a fault.
class ModelReader {
public:
  explicit ModelReader(const Source &File)
      : File(File), Padded(File.Text.data(), File.Text.size()) {}

  bool read(std::vector<Model> &Into, Diagnostics &Diags) {
    size_t Before = Into.size();
    try {
      lazy::document Json = Parser.iterate(Padded);
      eachMember(Json, [&](StringRef Key, lazy::value V) {
        if (Key == "models")
          eachItem(V,
                   [&](lazy::value M) { readModel(M, Into.emplace_back()); });
      });
      if (const char *Rest = nullptr; !Json.current_location().get(Rest)) {
        Last = File.locAt(Rest - Padded.data(), 1);
        throw simdjson::simdjson_error(simdjson::TRAILING_CONTENT);
      }
    } catch (const simdjson::simdjson_error &Thrown) {
      if (Thrown.error() == simdjson::INCORRECT_TYPE)
        Diags.error(Last, "a GraphWalker model has {} here", Wanted);
      else
        Diags.error(Last, "this is not valid JSON, here or further on: {}",
                    Thrown.what());
      return false;
    }
    if (Into.size() == Before)
      Diags.error(File.wholeFile(), "this file has no GraphWalker \"models\"");
    return Into.size() != Before;
  }

private:
  /// Notes where \p V is and what it should be. Returns false for a null.
  bool enter(lazy::value &V, StringRef What) {
    Last = File.locAt(V.raw_json_token().data() - Padded.data(), 1);
    Wanted = What;
    return V.type() != lazy::json_type::null;
  }

  void eachMember(lazy::value V,
                  function_ref<void(StringRef, lazy::value)> Visit) {
    if (!enter(V, "an object"))
      return;
    for (lazy::field Member : V.get_object()) {
      std::string_view Key = Member.unescaped_key();
      Visit(Key, Member.value());
    }
  }

  void eachItem(lazy::value V, function_ref<void(lazy::value)> Visit) {
    if (enter(V, "a list"))
      for (lazy::value Item : V.get_array())
        Visit(Item);
  }

  /// As in GraphWalker, a number or a boolean serves as a text.
  std::string text(lazy::value V) {
    if (!enter(V, "a text"))
      return "";
    bool IsAtom = V.type() == lazy::json_type::number ||
                  V.type() == lazy::json_type::boolean;
    return StringRef(IsAtom ? V.raw_json_token() : std::string_view(V))
        .trim()
        .str();
  }

  void readTexts(lazy::value V, std::vector<std::string> &Into) {
    eachItem(V, [&](lazy::value Item) {
      if (std::string Text = text(Item); !Text.empty())
        Into.push_back(std::move(Text));
    });
  }

  void readMember(StringRef Key, lazy::value V, Element &Into) {
    for (auto [Name, Field] : {std::pair("id", &Into.Id),
                               {"name", &Into.Name},
                               {"sharedState", &Into.SharedState},
                               {"sourceVertexId", &Into.Source},
                               {"targetVertexId", &Into.Target},
                               {"guard", &Into.Guard}})
      if (Key == Name)
        *Field = text(V);
    if (Key == "actions" || Key == "requirements")
      readTexts(V, Key == "actions" ? Into.Actions : Into.Requirements);
    // Some editors write an empty list for no properties.
    if (Key == "properties" && V.type() == lazy::json_type::object)
      eachMember(V, [&](StringRef Property, lazy::value Content) {
        if (Property == "blocked")
          Into.IsBlocked = text(Content) == "true";
      });
  }

  void readElements(lazy::value List, std::vector<Element> &Into) {
    eachItem(List, [&](lazy::value Item) {
      if (!enter(Item, "an object"))
        return;
      Element &E = Into.emplace_back();
      E.Where = Last;
      eachMember(Item,
                 [&](StringRef Key, lazy::value V) { readMember(Key, V, E); });
    });
  }

  void readModel(lazy::value Fields, Model &Into) {
    enter(Fields, "an object");
    Into.Where = Last;
    eachMember(Fields, [&](StringRef Key, lazy::value V) {
      if (Key == "vertices" || Key == "edges")
        readElements(V, Key == "edges" ? Into.Edges : Into.Vertices);
      else if (Key == "startElementId")
        Into.Start = text(V);
      else if (Key == "predefinedPathEdgeIds")
        readTexts(V, Into.Path);
      else
        readMember(Key, V, Into);
    });
    if (Into.Name.empty())
      Into.Name = File.stem();
  }

  const Source &File;
  simdjson::padded_string Padded;
  lazy::parser Parser;
  Loc Last = File.wholeFile();
  StringRef Wanted = "an object";
};
} // namespace

bool graphwalker::readModels(const Source &File, std::vector<Model> &Into,
                             Diagnostics &Diags) {
  Source Strict = File;
  std::optional<std::string> Plain = withoutJsonExtras(File.Text);
  if (Plain)
    Strict.Text = *Plain;
  return ModelReader(Strict).read(Into, Diags);
}
