#include "validation/gpu/card.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/core/embedded_file.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/yaml.hpp"

namespace wsesim {

std::vector<EmbeddedFile> embedded_cards();
std::vector<EmbeddedFile> embedded_gpu_timings();

namespace gpu {
namespace {

std::string_view text_of(const std::vector<EmbeddedFile>& files, std::string_view name) {
  const auto found = std::ranges::find(files, name, &EmbeddedFile::name);
  return found == files.end() ? "" : found->text;
}

}  // namespace

void Card::declare(Parameters& p) {
  p.text("device", device, "The card's full name.");
  p.require(!device.empty(), "device", "is required: the card's name");
  model.declare(p);
  p.path("timings", timings_file, "A table of times measured on it.");
  p.add({"held_out", "list of texts", "", "A timing whose name contains one of these is kept out of the fit.",
         [&](const Setting& list) {
           for (const Setting& item : list.as_list()) held_out.push_back(item.as_text());
         },
         [&] {
           Setting list = Setting::list();
           for (const std::string& part : held_out) list.items.push_back(Setting::scalar(part));
           return list;
         }});
}

bool Card::holds_out(const Measurement& timing) const {
  const std::string name = lower_case(timing.name);
  return std::ranges::any_of(
      held_out, [&](const auto& part) { return name.find(lower_case(part)) != std::string::npos; });
}

std::vector<std::string> card_names() {
  std::vector<std::string> names;
  for (const EmbeddedFile& card : embedded_cards()) names.emplace_back(card.name);
  return names;
}

std::string resolve_card(const Setting& name) {
  std::string word = lower_case(name.as_text());
  if (!text_of(embedded_cards(), word).empty()) return word;
  if (!word.empty() && std::filesystem::exists(name.as_path())) return name.as_path();
  throw InputError("'{}' is neither a card that ships nor a file. {}", name.text,
                   suggest(word, card_names()));
}

Card load_card(const std::string& resolved) {
  const std::string built_in(text_of(embedded_cards(), resolved));
  Card card;
  read_parameters(built_in.empty() ? load_yaml(resolved) : parse_yaml(built_in, "card " + resolved), "",
                  [&](Parameters& p) { card.declare(p); });
  if (const std::string_view shipped = text_of(embedded_gpu_timings(), resolved); !shipped.empty()) {
    card.timings = parse_timings(shipped, "timings of " + resolved);
  } else if (!card.timings_file.empty()) {
    card.timings = load_timings(card.timings_file);
  }
  return card;
}

}  // namespace gpu
}  // namespace wsesim
