// gpu_baseline: times workload files from `wsesim gpu-export` on the first visible card, and prints a CSV
// table that `gpu.timings` can name. The Makefile beside this builds it.
#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "validation/gpu/cuda/baselines.cuh"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::gpu {
namespace {

constexpr const char* kUsage =
    "usage: gpu_baseline [--features 16,32] [--aggregate sum,mean] FILE... > timings.csv\n"
    "The options time each graph for those values in place of its file's own.\n";

struct Options {
  std::vector<int> features;
  std::vector<std::string> aggregates;
  std::vector<std::string> files;
};

Options parse(const std::vector<std::string>& words) {
  Options options;
  for (std::size_t k = 0; k < words.size(); ++k) {
    const std::string& word = words[k];
    if (!word.starts_with("-")) {
      options.files.push_back(word);
      continue;
    }
    if (word != "--features" && word != "--aggregate") throw std::invalid_argument("unknown option " + word);
    if (++k == words.size()) throw std::invalid_argument(word + " needs a value");
    std::istringstream list(words[k]);
    for (std::string item; std::getline(list, item, ',');) {
      const int number = std::atoi(item.c_str());
      if (word == "--features" && number > 0 && number <= 65536 && std::to_string(number) == item) {
        options.features.push_back(number);
      } else if (word == "--aggregate" &&
                 (item == "sum" || item == "mean" || item == "max" || item == "gcn")) {
        options.aggregates.push_back(item);
      } else {
        throw std::invalid_argument(word + " cannot be '" + item + "'");
      }
    }
  }
  if (options.files.empty()) throw std::invalid_argument("no workload file");
  return options;
}

// The runtime knows only the CUDA version that the driver supports. NVML comes with every driver.
std::string driver_version() {
  std::array<char, 80> text{};
  void* nvml = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (nvml == nullptr) return "unknown";
  reinterpret_cast<int (*)()>(dlsym(nvml, "nvmlInit_v2"))();
  reinterpret_cast<int (*)(char*, unsigned)>(dlsym(nvml, "nvmlSystemGetDriverVersion"))(text.data(),
                                                                                        text.size());
  return text.data();
}

// Keeps a name to what is safe in a cell of a spreadsheet.
std::string plain(std::string name) {
  const auto odd = [](unsigned char letter) {
    return std::isalnum(letter) == 0 && letter != '-' && letter != '.';
  };
  std::ranges::replace_if(name, odd, '_');
  return name.starts_with("-") ? "_" + name : name;
}

class TimingTable {
 public:
  TimingTable() : bandwidth_(copy_bandwidth()), driver_(driver_version()) {
    check(cudaGetDeviceProperties(&card_, 0));
    std::cout
        << "hash,name,kind,aggregate,features,precision,card,driver,cuda,seconds,spread,method,alone_seconds,"
           "tuned_seconds,cusparse_seconds,copy_bytes_per_second,copy_share,bytes,items,reads,read_bytes,"
           "popular_sources,longest_row,variant\n";
  }

  void add(const std::string& hash, const std::string& name, const AggregationWork& work,
           const Demand& demand, const Baselines& times) const {
    const bool library_wins = times.cusparse && times.cusparse->timing.seconds < times.tuned.timing.seconds;
    const Timing& best = library_wins ? times.cusparse->timing : times.tuned.timing;
    const auto whole = [](double value) { return static_cast<long long>(value); };
    std::ostringstream row;
    row.precision(4);
    const auto cells = [&](const auto&... values) { ((row << values << ','), ...); };
    cells(hash, plain(name), demand.kind, work.aggregate,
          work.features > 0 ? std::to_string(work.features) : "", work.dtype, card_.name, driver_,
          CUDART_VERSION / 1000 + CUDART_VERSION % 1000 / 100.0);
    cells(best.seconds, best.spread, library_wins ? "cusparse" : "tuned", best.alone_seconds,
          times.tuned.timing.seconds);
    if (times.cusparse) row << times.cusparse->timing.seconds;
    cells("", bandwidth_, demand.bytes / best.seconds / bandwidth_, whole(demand.bytes), whole(demand.items),
          whole(demand.reads), demand.read_bytes, whole(demand.popular_sources), whole(demand.longest_row));
    row << times.tuned.variant << (times.cusparse ? " " + times.cusparse->variant : "");
    std::cout << row.str() << std::endl;
  }

 private:
  double bandwidth_;
  std::string driver_;
  cudaDeviceProp card_{};
};

void time_file(const std::string& path, const Options& options, const TimingTable& table) {
  std::ifstream in(path);
  if (!in) throw std::runtime_error("it cannot be opened");
  const Workload workload = read_workload(in);
  const std::string name = std::filesystem::path(path).stem();
  if (const auto& stencil = workload.stencil) {
    table.add(hash_of(*stencil), name, {.dtype = "f32"}, demand_of(*stencil), time_stencil(*stencil));
    return;
  }
  const GraphProfile profile = profile_of(workload.graph);
  const AggregationWork& own = workload.aggregation;
  for (const std::string& aggregate :
       options.aggregates.empty() ? std::vector{own.aggregate} : options.aggregates) {
    for (const int features : options.features.empty() ? std::vector{own.features} : options.features) {
      const AggregationWork work{features, aggregate, own.dtype};
      table.add(hash_of(profile, work), name, work, demand_of(profile, work),
                time_aggregation(workload.graph, work));
    }
  }
}

// One bad file does not end the others.
int time_files(const Options& options) {
  const TimingTable table;
  int status = 0;
  for (const std::string& path : options.files) {
    try {
      time_file(path, options, table);
    } catch (const std::exception& error) {
      std::cerr << "error: " << path << ": " << error.what() << '\n';
      cudaGetLastError();
      status = 1;
    }
  }
  return std::cout ? status : 1;
}

}  // namespace
}  // namespace wsesim::gpu

int main(int argc, char** argv) {
  try {
    return wsesim::gpu::time_files(wsesim::gpu::parse({argv + 1, argv + argc}));
  } catch (const std::invalid_argument& error) {
    std::cerr << "error: " << error.what() << '\n' << wsesim::gpu::kUsage;
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
  }
}
