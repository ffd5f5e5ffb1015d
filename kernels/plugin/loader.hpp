// Opens plug-ins. Opening a shared library runs its static constructors and needs all of its symbols, so the
// stamp (stamp.hpp) is first looked for in the bytes of the file, and one that does not match is never
// opened.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "sim/run/registry.hpp"

namespace wsesim {

// For Registry::add_plugin. Its copies share what it has opened, so all points of a sweep run the same build
// even if the file is rebuilt meanwhile. Nothing is ever closed, since programs and results point into it.
class PluginLoader {
 public:
  std::string operator()(const std::string& path, Registry& registry) const;

 private:
  struct Opened;
  using ByPath = std::map<std::string, std::shared_ptr<const Opened>>;
  std::shared_ptr<ByPath> opened_ = std::make_shared<ByPath>();
};

}  // namespace wsesim
