// A parameter is declared once, by binding a key to a field whose initial value is its default:
//
//   void declare(Parameters& p) { p.integer("features", features, {1, 65536}, "values", "Width of x."); }
//
// Reading a config, storing the resolved one and describing the keys are three walks over that function.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/setting.hpp"

namespace wsesim {

template <class T>
struct Range {
  T least;
  T most;
};

struct Parameter {
  std::string key;
  std::string type;  // With its range or choices: "integer, 1 to 8".
  std::string unit;
  std::string description;
  std::function<void(const Setting&)> read;  // Throws an InputError that gives the reason.
  std::function<Setting()> write;            // An empty setting means "not set", and is not stored.
};

class Parameters {
 public:
  using Body = std::function<void()>;
  using Text = std::string_view;

  virtual ~Parameters() = default;

  // A parameter of any type. Those below are made from it.
  virtual void add(const Parameter& parameter) = 0;
  // Keys one level down.
  virtual void group(Text key, const Body& body) = 0;
  // A group that may be absent. `present` is set if the config names it.
  virtual void optional_group(Text key, bool& present, const Body& body) = 0;
  // Keys that have an effect only under a condition, such as "mapping is owner". Otherwise they are refused.
  virtual void only_if(bool holds, Text condition, const Body& body) = 0;
  // When reading, refuses the config unless `holds`, pointing at `key` in the current group.
  virtual void require(bool holds, Text key, Text reason) = 0;

  void flag(Text key, bool& value, Text description);
  void integer(Text key, int& value, Range<int> range, Text unit, Text description);
  void integer(Text key, std::int64_t& value, Range<std::int64_t> range, Text unit, Text description);
  // An integer or `auto`. Whoever resolves it assigns the field, so that the stored config shows the value.
  void integer(Text key, std::optional<int>& value, Range<int> range, Text unit, Text description);
  // An integer that may be left out, and then is not stored.
  void optional_integer(Text key, std::optional<std::int64_t>& value, Range<std::int64_t> range, Text unit,
                        Text description);
  void integers(Text key, std::vector<int>& values, Range<int> length, Range<int> range, Text unit,
                Text description);
  void real(Text key, double& value, Range<double> range, Text unit, Text description);
  void text(Text key, std::string& value, Text description);  // Empty means not set.
  void path(Text key, std::string& value, Text description);  // Likewise. It becomes absolute.
  // One of `names`, in any letter case.
  void choice(Text key, std::string& value, const std::vector<std::string>& names, Text description);

  // The same for an enumeration whose values count from 0 in the order of `names`.
  template <class Enum>
    requires std::is_enum_v<Enum>
  void choice(Text key, Enum& value, const std::vector<std::string>& names, Text description) {
    int index = static_cast<int>(value);
    numbered_choice(key, index, names, description);
    if (index != static_cast<int>(value)) value = static_cast<Enum>(index);
  }

 private:
  void numbered_choice(Text key, int& index, const std::vector<std::string>& names, Text description);
};

using Declaration = std::function<void(Parameters&)>;

struct ParameterDescription {
  std::string key;  // Dotted.
  std::string type;
  std::string unit;
  std::string default_value;
  std::string condition;
  std::string description;
};

// Assigns the declared fields from the map `settings`, whose dotted name is `prefix`. A key that is unknown,
// would have no effect or has a bad value is an InputError that names its place.
void read_parameters(const Setting& settings, std::string_view prefix, const Declaration& declare);

// The fields' present values, as a map that read_parameters() accepts.
Setting store_parameters(const Declaration& declare);

std::vector<ParameterDescription> describe_parameters(std::string_view prefix, const Declaration& declare);

}  // namespace wsesim
