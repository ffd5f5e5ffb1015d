// gpu_baseline: times workload files from `wsesim gpu-export` on the first visible card, and prints a CSV
// table that `gpu.timings` can name. The Makefile beside this builds it.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "validation/gpu/cuda/timing_table.cuh"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::gpu {
namespace {

constexpr const char* kUsage = R"(usage: gpu_baseline [OPTION LIST]... FILE... > timings.csv
These time each graph or sample with every combination of their values, in place of its file's own:
  --features 16,32
  --aggregate sum,mean,max,gcn
  --dtype f32,f16
  --layers 1433-sage16-sage7,1433@0.0127-gat8x4-gcn7   The features, their density if sparse, and the layers.
  --pass forward,sgd,adam                              A training step is named for its optimiser.
This needs no file:
  --reduce 4096,1000000                                The sum and the maximum of grids of so many cells.
)";

struct Options {
  std::vector<int> features;
  std::vector<std::string> aggregates;
  std::vector<std::string> dtypes;
  std::vector<ModelWork> models;
  std::vector<Pass> passes;
  std::vector<std::int64_t> reductions;
  std::vector<std::string> files;

  // Whether the option takes that value.
  bool take(const std::string& option, const std::string& item) {
    const auto add = [](bool is_valid, auto& list, const auto& value) {
      if (is_valid) list.push_back(value);
      return is_valid;
    };
    const long long number = std::atoll(item.c_str());
    const bool is_count = number > 0 && std::to_string(number) == item;
    const auto pass = std::ranges::find(kPassNames, item) - kPassNames.begin();
    if (option == "--features") return add(is_count && number <= 65536, features, static_cast<int>(number));
    if (option == "--aggregate")
      return add(item == "sum" || item == "mean" || item == "max" || item == "gcn", aggregates, item);
    if (option == "--dtype") return add(item == "f32" || item == "f16", dtypes, item);
    if (option == "--layers") return add(true, models, parse_layers(item));
    if (option == "--pass") return add(pass < std::ssize(kPassNames), passes, static_cast<Pass>(pass));
    if (option == "--reduce") return add(is_count && number <= 1LL << 33, reductions, number);
    throw std::invalid_argument("unknown option " + option);
  }
};

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string& word = words[k];
    if (!word.starts_with("-")) {
      options.files.push_back(word);
      continue;
    }
    if (++k == words.size()) throw std::invalid_argument(word + " needs a value");
    std::istringstream list(words[k]);
    for (std::string item; std::getline(list, item, ',');) {
      if (!options.take(word, item)) throw std::invalid_argument(word + " cannot be '" + item + "'");
    }
  }
  if (options.files.empty() && options.reductions.empty()) throw std::invalid_argument("no workload file");
  return options;
}

template <class Value>
std::vector<Value> given_or(const std::vector<Value>& given, const Value& own) {
  return given.empty() ? std::vector{own} : given;
}

class Session {
 public:
  explicit Session(const Options& options) : options_(options) {}

  int time_all() {
    for (const std::string& path : options_.files) attempt(path, [&] { time_file(path); });
    for (const std::int64_t cells : options_.reductions) {
      for (const char* aggregate : {"sum", "max"}) {
        for (const Reader reader : {Reader::None, Reader::Kernel, Reader::Computer}) {
          const ReductionWork work{cells, aggregate, reader};
          attempt(std::to_string(cells) + " cells", [&] { table_.add(work, time_reduction(work)); });
        }
      }
    }
    return failed_ || !std::cout ? 1 : 0;
  }

 private:
  // One bad file or workload does not end the others.
  void attempt(const std::string& what, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      std::cerr << "error: " << what << ": " << error.what() << '\n';
      cudaGetLastError();
      failed_ = true;
    }
  }

  void time_file(const std::string& path) {
    std::ifstream in(path);
    if (!in) throw std::runtime_error("it cannot be opened");
    const Workload workload = read_workload(in);
    const std::string name = std::filesystem::path(path).stem();
    if (const auto& stencil = workload.stencil) {
      table_.add(hash_of(*stencil), name, {.dtype = "f32"}, demand_of(*stencil), time_stencil(*stencil));
    } else if (workload.model || !options_.models.empty()) {
      time_models(workload, name);
    } else {
      time_aggregations(workload, name);
    }
  }

  void time_aggregations(const Workload& workload, const std::string& name) {
    if (!options_.passes.empty()) throw std::runtime_error("it is one aggregation, so --pass needs --layers");
    const GraphProfile profile = profile_of(workload.graph);
    const AggregationWork& own = workload.aggregation;
    for (const std::string& dtype : given_or(options_.dtypes, own.dtype)) {
      for (const std::string& aggregate : given_or(options_.aggregates, own.aggregate)) {
        for (const int features : given_or(options_.features, own.features)) {
          const AggregationWork work{features, aggregate, dtype};
          table_.add(hash_of(profile, work), name, work, demand_of(profile, work),
                     time_aggregation(workload.graph, work));
        }
      }
    }
  }

  void time_models(const Workload& workload, const std::string& name) {
    if (!options_.features.empty()) throw std::runtime_error("a model takes its features from --layers");
    const GraphProfile profile = profile_of(workload.graph);
    const Sample& sample = workload.sample;
    const ModelWork own = workload.model.value_or(
        ModelWork{.aggregate = workload.aggregation.aggregate, .dtype = workload.aggregation.dtype});
    ModelTimer timer(workload.graph, sample);
    for (ModelWork work : given_or(options_.models, own)) {
      if (!sample.within.empty() && std::ssize(sample.within) != work.depth() + 1)
        throw std::runtime_error("its sample was drawn for another number of layers than " +
                                 layers_text(work) + " has");
      const Extent extent = extent_of(workload.graph, profile, sample, work.depth());
      for (const std::string& aggregate : given_or(options_.aggregates, own.aggregate)) {
        for (const Pass pass : given_or(options_.passes, own.pass)) {
          for (const std::string& dtype : given_or(options_.dtypes, own.dtype)) {
            work.aggregate = aggregate;
            work.pass = pass;
            work.dtype = dtype;
            attempt(name + ", " + layers_text(work) + ", " + dtype, [&] {
              table_.add(hash_of(profile, sample, work), name, work, extent, timer.time(work, extent));
            });
          }
        }
      }
    }
  }

  const Options& options_;
  const TimingTable table_;
  bool failed_ = false;
};

}  // namespace
}  // namespace wsesim::gpu

int main(int argc, char** argv) {
  try {
    const wsesim::gpu::Options options = wsesim::gpu::parse({argv + 1, argv + argc});
    return wsesim::gpu::Session(options).time_all();
  } catch (const std::invalid_argument& error) {
    std::cerr << "error: " << error.what() << '\n' << wsesim::gpu::kUsage;
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
