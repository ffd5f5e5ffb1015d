// The keys under kernel.graph.
#include <limits>

#include "kernels/graph/graph_file.hpp"
#include "kernels/graph/load.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

std::vector<std::string> symmetrize_names() { return {"auto", "false", "true", "mirror"}; }
std::vector<std::string> self_loop_names() { return {"auto", "keep", "add", "remove", "gcn"}; }

Symmetrize read_symmetrize(const Setting& setting) {
  const std::string word = lower_case(setting.as_text());
  if (word == "auto") return Symmetrize::Auto;
  if (word == "mirror") return Symmetrize::Mirror;
  try {
    return setting.as_flag() ? Symmetrize::Union : Symmetrize::No;
  } catch (const InputError&) {
    throw InputError("'{}' is not one of the choices. {}", setting.text, suggest(word, symmetrize_names()));
  }
}

void declare_generator(Parameters& p, GeneratorConfig& config) {
  p.choice("model", config.model, {"rmat", "uniform", "sbm"}, "Power law, uniform, or stochastic block.");
  p.integer("vertices", config.vertices, {1, kMaxVertices}, "vertices", "Required.");
  p.integer("entries", config.entries, {1, kMaxEntries}, "entries",
            "Required. Exactly this many distinct, directed entries.");
  p.require(config.vertices > 0, "vertices", "is required");
  p.require(config.entries > 0, "entries", "is required");
  p.require(config.entries <= config.vertices * config.vertices, "entries",
            "is more than vertices x vertices, so they cannot be distinct");
  p.integer("seed", config.seed, {0, std::numeric_limits<std::int64_t>::max()}, "",
            "The generator's own seed: run.seed does not change the graph.");
  p.only_if(config.model != GraphModel::Uniform, "model is rmat or sbm",
            [&] { p.flag("shuffle", config.shuffle, "Permute the ids."); });
  p.only_if(config.model == GraphModel::Rmat, "model is rmat", [&] {
    p.real("a", config.a, {0, 1}, "", "The chance of the top left quarter.");
    p.real("b", config.b, {0, 1}, "", "The chance of the top right quarter.");
    p.real("c", config.c, {0, 1}, "", "The chance of the bottom left quarter.");
  });
  p.only_if(config.model == GraphModel::Sbm, "model is sbm", [&] {
    p.integer("blocks", config.blocks, {1, kMaxVertices}, "", "Communities, of equal size.");
    p.real("inside", config.inside, {0, 1}, "", "The chance that a draw stays within its community.");
  });
}

}  // namespace

std::string name_of(Symmetrize symmetrize) { return symmetrize_names().at(static_cast<int>(symmetrize)); }
std::string name_of(SelfLoops self_loops) { return self_loop_names().at(static_cast<int>(self_loops)); }

void GraphConfig::declare(Parameters& p) {
  p.path("file", file, "A graph file, or an OGB folder. Give this or generate.");
  p.optional_group("generate", generated, [&] { declare_generator(p, generate); });
  p.require(generated || !file.empty(), "file", "is required, unless generate is given");
  p.require(!generated || file.empty(), "file", "give file or generate, not both");
  p.only_if(!generated, "the graph comes from a file", [&] {
    p.choice("format", format, graph_format_names(), "The file's format, if its name and start mislead.");
    p.optional_integer("vertices", vertices, {1, kMaxVertices}, "vertices",
                       "Keep the file's ids as they are, in a graph of this size.");
    p.optional_integer("first_id", first_id, {0, 1}, "",
                       "With vertices: whether a list's ids count from 0 or from 1.");
    p.require(!first_id || vertices, "first_id",
              "would be ignored: without vertices, a list's ids are compacted");
  });
  p.flag("transpose", transpose, "First step: reverse every edge.");
  p.add({"symmetrize", join(symmetrize_names()), "",
         "Second step. true: the union of both directions, each entry once. mirror: every entry and its "
         "reverse. auto: what the file says of itself.",
         [&](const Setting& setting) { symmetrize = read_symmetrize(setting); },
         [&] { return Setting::scalar(name_of(symmetrize)); }});
  p.flag("deduplicate", deduplicate, "Third step: each entry once. The weights of repeats are added.");
  p.choice("self_loops", self_loops, self_loop_names(),
           "Last step. add gives exactly one a vertex, and gcn does so in gcn layers only. auto: loops for "
           "gcn layers, and otherwise keep.");
  p.flag("weighted", weighted, "Multiply by the file's values.");
  p.require(!weighted || !generated, "weighted", "needs a file: a generated graph has no values");
}

}  // namespace wsesim
