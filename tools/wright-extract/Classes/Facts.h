// What C++ sources say about their classes, before it becomes an ORD.

#ifndef WRIGHT_TOOLS_WRIGHT_EXTRACT_CLASSES_FACTS_H
#define WRIGHT_TOOLS_WRIGHT_EXTRACT_CLASSES_FACTS_H

#include "wright/IR/Ord.h"

#include <map>
#include <set>

namespace wright::extract {

/// All that one entity says about another.
struct Mention {
  Dependency Kind = Dependency::Association;
  /// The members that are used.
  std::set<std::string> Uses;
  /// Each file and line.
  std::set<std::pair<std::string, unsigned>> Sites;

  void merge(const Mention &Other);
};

/// Something declared at namespace scope, with all that is nested in it. One
/// that is no class is a function, variable, enumeration or alias, and counts
/// as part of each class that uses it.
struct Entity {
  std::string Name;
  /// The file that defines it; empty for a class that is only declared.
  std::string File;
  bool IsClass = false, IsTemplate = false, IsAbstract = false;
  /// A hash of each of its definitions.
  std::set<uint64_t> Hashes;
  std::set<std::string> Declares, Overrides;
  /// The members that it calls on itself.
  std::set<std::string> OwnCalls;
  /// Whether it overrides a destructor or a library's method, whose calls the
  /// project's code need not show.
  bool HasUnseenCallers = false;
  /// The names of the members that it uses of types that depend on a template's
  /// arguments. An empty one may be any.
  std::set<std::string> DependentNames;
  /// The GoogleTest tests that it is; "*" is any text.
  std::set<std::string> Tests;
  /// By the key of the other entity.
  std::map<std::string, Mention> Mentions;
};

/// Entities by a key that is the same in every translation unit. Merging is
/// commutative, so the order in which threads finish does not matter.
struct Facts {
  std::map<std::string, Entity> Entities;
  /// The keys of entities that are mentioned but are not the project's.
  std::set<std::string> Outsiders;
  /// The most types in which the classes that a field holds are looked for, and
  /// the file and line of each field that has more.
  static constexpr size_t MaxHeldTypes = 1000;
  std::set<std::pair<std::string, unsigned>> CutShort;

  void merge(Facts &&Other);
  std::unique_ptr<Ord> toOrd(std::string Name) const;
};

} // namespace wright::extract

#endif
