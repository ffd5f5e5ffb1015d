#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <iostream>
#include <sstream>

#include "validation/gpu/cuda/timing_table.cuh"

namespace wsesim::gpu {
namespace {

constexpr const char* kColumns =
    "hash,name,kind,aggregate,features,precision,card,driver,cuda,seconds,spread,method,alone_seconds,"
    "tuned_seconds,cusparse_seconds,copy_bytes_per_second,copy_share,bytes,items,reads,read_bytes,"
    "popular_sources,longest_row,reader,layers,pass,batch,nodes,entries,tf32_seconds,output_error,"
    "gradient_error,variant";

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

std::string rounded(double value) {
  std::ostringstream text;
  text.precision(4);
  text << value;
  return text.str();
}

std::string whole(double value) { return std::to_string(static_cast<long long>(value)); }

std::string spaced(const std::vector<double>& values) {
  std::string text;
  for (const double value : values) text += (text.empty() ? "" : " ") + whole(value);
  return text;
}

}  // namespace

TimingTable::TimingTable() : bandwidth_(copy_bandwidth()), driver_(driver_version()) {
  check(cudaGetDeviceProperties(&card_, 0));
  std::cout << kColumns << '\n';
}

void TimingTable::add(const std::string& hash, const std::string& name, const AggregationWork& work,
                      const Demand& demand, const Baselines& times) const {
  const bool library_wins = times.cusparse && times.cusparse->timing.seconds < times.tuned.timing.seconds;
  const Timed best{library_wins ? times.cusparse->timing : times.tuned.timing,
                   times.tuned.variant + (times.cusparse ? " " + times.cusparse->variant : "")};
  Cells cells = cells_of(demand, best.timing);
  cells.insert({{"aggregate", work.aggregate},
                {"features", work.features > 0 ? whole(work.features) : ""},
                {"precision", work.dtype},
                {"method", library_wins ? "cusparse" : "tuned"},
                {"tuned_seconds", rounded(times.tuned.timing.seconds)},
                {"cusparse_seconds", times.cusparse ? rounded(times.cusparse->timing.seconds) : ""}});
  print(cells, hash, name, demand.kind, best);
}

void TimingTable::add(const ReductionWork& work, const Timed& timed) const {
  Cells cells = cells_of(demand_of(work), timed.timing);
  cells.insert({{"aggregate", work.aggregate},
                {"precision", "f32"},
                {"reader", std::string(kReaderNames[static_cast<int>(work.reader)])}});
  print(cells, hash_of(work), "grid-" + std::to_string(work.cells), DemandKind::Reduction, timed);
}

void TimingTable::add(const std::string& hash, const std::string& name, const ModelWork& work,
                      const Extent& extent, const TimedModel& timed) const {
  print({{"aggregate", work.aggregate},
         {"precision", work.dtype},
         {"popular_sources", whole(extent.popular_sources)},
         {"layers", layers_text(work)},
         {"pass", std::string(kPassNames[static_cast<int>(work.pass)])},
         {"batch", extent.is_sampled ? whole(extent.nodes.back()) : ""},
         {"nodes", spaced(extent.nodes)},
         {"entries", spaced(extent.entries)},
         {"tf32_seconds", timed.tf32_seconds ? rounded(*timed.tf32_seconds) : ""},
         {"output_error", rounded(timed.output_error)},
         {"gradient_error", timed.gradient_error ? rounded(*timed.gradient_error) : ""}},
        hash, name, work.pass == Pass::Forward ? DemandKind::Forward : DemandKind::Training, timed);
}

TimingTable::Cells TimingTable::cells_of(const Demand& demand, const Timing& timing) const {
  return {{"copy_share", rounded(demand.bytes / timing.seconds / bandwidth_)},
          {"bytes", whole(demand.bytes)},
          {"items", whole(demand.items)},
          {"reads", whole(demand.reads)},
          {"read_bytes", whole(demand.read_bytes)},
          {"popular_sources", whole(demand.popular_sources)},
          {"longest_row", whole(demand.longest_row)}};
}

void TimingTable::print(Cells cells, const std::string& hash, const std::string& name, DemandKind kind,
                        const Timed& timed) const {
  cells.insert({{"hash", hash},
                {"name", plain(name)},
                {"kind", std::string(kWorkloadKinds[static_cast<int>(kind)])},
                {"card", card_.name},
                {"driver", driver_},
                {"cuda", rounded(CUDART_VERSION / 1000 + CUDART_VERSION % 1000 / 100.0)},
                {"seconds", rounded(timed.timing.seconds)},
                {"spread", rounded(timed.timing.spread)},
                {"alone_seconds", rounded(timed.timing.alone_seconds)},
                {"copy_bytes_per_second", rounded(bandwidth_)},
                {"variant", timed.variant}});
  std::istringstream columns(kColumns);
  for (std::string column; std::getline(columns, column, ',');)
    std::cout << cells[column] << (columns.eof() ? '\n' : ',');
  std::cout.flush();
}

}  // namespace wsesim::gpu
