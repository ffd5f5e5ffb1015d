// The three walks over a declaration: reading, storing and describing.
#include <algorithm>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/text.hpp"
#include "sim/core/unused_key.hpp"

namespace wsesim {
namespace {

std::string dotted(std::string_view prefix, std::string_view key) {
  return fmt::format("{}{}{}", prefix, prefix.empty() || key.empty() ? "" : ".", key);
}

class Reader final : public Parameters {
 public:
  void read_map(const Setting& settings, std::string name, const Body& body) {
    Level outer = std::exchange(level_, {.settings = &settings, .name = std::move(name)});
    located(settings, "", [&] { settings.as_map(); });
    body();
    for (const Setting& item : settings.items) refuse_if_unused(item);
    // A mistyped key often causes an unmet requirement, and is the more useful of the two to report.
    if (!level_.unmet.empty()) throw InputError("{}", level_.unmet);
    level_ = std::move(outer);
  }

  void add(const Parameter& parameter) override {
    if (const Setting* given = claim(parameter.key)) {
      located(*given, parameter.key, [&] { parameter.read(*given); });
    }
  }

  void group(Text key, const Body& body) override {
    const Setting* given = claim(key);
    if (!unmet_condition_.empty()) return;
    const Setting absent{.origin = level_.settings->origin};
    read_map(given != nullptr ? *given : absent, dotted(level_.name, key), body);
  }

  void optional_group(Text key, bool& present, const Body& body) override {
    if (claim(key) != nullptr) present = true;
    if (present) group(key, body);
  }

  void only_if(bool holds, Text condition, const Body& body) override {
    const std::string outer = unmet_condition_;
    if (!holds && outer.empty()) unmet_condition_ = condition;
    body();
    unmet_condition_ = outer;
  }

  void require(bool holds, Text key, Text reason) override {
    if (holds || !unmet_condition_.empty() || !level_.unmet.empty()) return;
    const Setting* given = level_.settings->find(key);
    level_.unmet = message(given != nullptr ? *given : *level_.settings, key, reason);
  }

 private:
  struct Level {
    const Setting* settings = nullptr;
    std::string name;
    std::vector<std::string> known;
    std::vector<std::pair<std::string, std::string>> inactive;  // A key, and the condition that it needs.
    std::string unmet;
  };

  const Setting* claim(Text key) {
    if (!unmet_condition_.empty()) {
      level_.inactive.emplace_back(key, unmet_condition_);
      return nullptr;
    }
    if (!is_known(key)) level_.known.emplace_back(key);
    return level_.settings->find(key);
  }

  bool is_known(Text key) const { return std::ranges::find(level_.known, key) != level_.known.end(); }

  void refuse_if_unused(const Setting& item) const {
    if (is_known(item.key)) return;
    std::string reason = "unknown key. " + suggest(item.key, level_.known);
    for (const auto& [key, condition] : level_.inactive) {
      if (key == item.key) reason = "would be ignored: it applies only if " + condition;
    }
    throw UnusedKey(message(item, item.key, reason), dotted(level_.name, item.key), &item);
  }

  std::string message(const Setting& at, Text key, Text reason) const {
    const std::string name = dotted(level_.name, key);
    return fmt::format("{}{}{}{}{}", at.origin, at.origin.empty() ? "" : ": ", name, name.empty() ? "" : ": ",
                       reason);
  }

  void located(const Setting& at, Text key, const Body& action) const {
    try {
      action();
    } catch (const UnusedKey& unused) {
      // The items of a list are read by walks of their own, which do not know the list's key.
      for (std::size_t i = 0; i < at.items.size(); ++i) {
        for (const Setting& part : at.items[i].items) {
          if (&part != unused.setting) continue;
          throw UnusedKey(message(at, key, unused.what()),
                          fmt::format("{}.{}.{}", dotted(level_.name, key), i, part.key), &part);
        }
      }
      throw InputError("{}", message(at, key, unused.what()));
    } catch (const InputError& error) {
      throw InputError("{}", message(at, key, error.what()));
    }
  }

  Level level_;
  std::string unmet_condition_;
};

class Storer final : public Parameters {
 public:
  Setting stored = Setting::map();

  void add(const Parameter& parameter) override {
    Setting value = parameter.write();
    if (value.kind != Setting::Kind::Empty) stored.set(parameter.key, std::move(value));
  }
  void group(Text key, const Body& body) override {
    Setting outer = std::exchange(stored, Setting::map());
    body();
    outer.set(key, std::move(stored));
    stored = std::move(outer);
  }
  void optional_group(Text key, bool& present, const Body& body) override {
    if (present) group(key, body);
  }
  void only_if(bool holds, Text /*condition*/, const Body& body) override {
    if (holds) body();
  }
  void require(bool /*holds*/, Text /*key*/, Text /*reason*/) override {}
};

class Describer final : public Parameters {
 public:
  explicit Describer(Text prefix) : prefix_(prefix) {}
  std::vector<ParameterDescription> rows;

  void add(const Parameter& parameter) override {
    rows.push_back({dotted(prefix_, parameter.key), parameter.type, parameter.unit, parameter.write().brief(),
                    join(conditions_, " and "), parameter.description});
  }
  void group(Text key, const Body& body) override {
    const std::string outer = std::exchange(prefix_, dotted(prefix_, key));
    body();
    prefix_ = outer;
  }
  void optional_group(Text key, bool& /*present*/, const Body& body) override { group(key, body); }
  void only_if(bool /*holds*/, Text condition, const Body& body) override {
    conditions_.emplace_back(condition);
    body();
    conditions_.pop_back();
  }
  void require(bool /*holds*/, Text /*key*/, Text /*reason*/) override {}

 private:
  std::string prefix_;
  std::vector<std::string> conditions_;
};

}  // namespace

void read_parameters(const Setting& settings, std::string_view prefix, const Declaration& declare) {
  Reader reader;
  reader.read_map(settings, std::string(prefix), [&] { declare(reader); });
}

Setting store_parameters(const Declaration& declare) {
  Storer storer;
  declare(storer);
  return std::move(storer.stored);
}

std::vector<ParameterDescription> describe_parameters(std::string_view prefix, const Declaration& declare) {
  Describer describer(prefix);
  declare(describer);
  return std::move(describer.rows);
}

}  // namespace wsesim
