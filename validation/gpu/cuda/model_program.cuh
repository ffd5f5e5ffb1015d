// A model's plan on the card: its arrays, and a tuned launch for each of its steps.
#pragma once

#include <algorithm>
#include <deque>

#include "validation/gpu/cuda/attention_kernels.cuh"
#include "validation/gpu/cuda/dense.cuh"
#include "validation/gpu/cuda/model_inputs.cuh"

namespace wsesim::gpu {

// Row k gets the x of vertex k.
template <class T>
__global__ void fill_inputs(Rows<T> x, int features, double density) {
  const int row = thread_index() / features;
  const int feature = thread_index() % features;
  if (row < x.count)
    reinterpret_cast<T*>(x.at(row, 0))[feature] = static_cast<T>(x_at(row, feature, features, density));
}

inline TeamRows team_rows(const SparseMatrix& matrix) {
  const auto is_hub = [&](int row) { return matrix.graph.in_degree(row) > kHubEntries; };
  return {matrix.longest_first.data(), matrix.start.data(),
          reinterpret_cast<const int*>(matrix.device.sources.data()), static_cast<int>(matrix.graph.vertices),
          static_cast<int>(std::ranges::count_if(matrix.device.longest_first, is_hub))};
}

template <class T>
class ModelProgram {
 public:
  ModelProgram(const ModelInputs& inputs, const std::vector<Order>& orders, Arithmetic arithmetic)
      : inputs_(inputs),
        work_(inputs.work),
        plan_(plan_model(work_, inputs.extent, orders)),
        arithmetic_(arithmetic),
        matrix_values_(plan_.size_of(Store::Matrices)),
        values_(matrix_values_ + plan_.size_of(Store::Vectors)),
        vertices_(inputs.graphs.vertices()),
        labels_(inputs.labels),
        activations_(plan_.size_of(Store::Activations)),
        all_x_(inputs.extent.is_sampled ? graph_vertices() * plan_.x.columns : 0),
        working_(values_),
        exact_(values_),
        matrix_gradients_(matrix_values_),
        vector_gradients_(values_ - matrix_values_),
        moments_(values_),
        progress_(1) {
    reset();
    // Each step is tuned on what those before it have really computed.
    for (const Step& step : plan_.steps) run_once(launches_.emplace_back(launch_of(step)));
  }

  Launch pass() const { return steps(0, launches_.size()); }
  Launch all_but_update() const { return steps(0, launches_.size() - (work_.pass == Pass::Forward ? 0 : 1)); }
  Launch update_alone() const { return launches_.back(); }
  std::size_t step_count() const { return launches_.size(); }

  // Back to before the first step, with nothing left of what was computed.
  void reset() {
    activations_.fill_bytes(0);
    matrix_gradients_.fill_bytes(0);
    vector_gradients_.fill_bytes(0);
    moments_.fill_bytes(0);
    progress_.fill_bytes(0);
    const Rows<T> x = inputs_.extent.is_sampled ? resident_x() : rows(plan_.x);
    if (!plan_.x.empty())
      fill_inputs<<<blocks_for(1LL * x.count * work_.features, 256), 256>>>(x, work_.features, work_.density);
    std::vector<float> values(values_);
    each_parameter([&](int layer, int which, std::size_t k, std::size_t place) {
      values[place] = static_cast<float>(inputs_.parameters[layer].of[which][k]);
    });
    exact_.write(values);
    working_.write(std::vector<T>(values.begin(), values.end()));
  }

  std::vector<double> outputs() const {
    const std::vector<T> padded = activations_.read(plan_.y.offset, plan_.y.rows * plan_.y.pitch);
    std::vector<double> y;
    for (std::size_t k = 0; k < padded.size(); k += plan_.y.pitch) {
      for (int column = 0; column < work_.layers.back().width(); ++column)
        y.push_back(static_cast<float>(padded[k + column]));
    }
    return y;
  }
  double loss() const { return progress_.read(0, 1)[0].loss; }
  std::vector<ParameterValues> parameters() const { return unpacked(exact_.read(0, values_)); }
  std::vector<ParameterValues> gradients() const {
    std::vector<float> all;
    for (const T value : matrix_gradients_.read(0, matrix_values_))
      all.push_back(static_cast<float>(value) / kLossScale);
    for (const float value : vector_gradients_.read(0, values_ - matrix_values_))
      all.push_back(value / kLossScale);
    return unpacked(all);
  }

 private:
  static constexpr int kValues = Packet<T>::kValues;

  Launch steps(std::size_t first, std::size_t end) const {
    return [=, this](cudaStream_t stream) {
      for (std::size_t k = first; k < end; ++k) launches_[k](stream);
    };
  }

  // `use` gets a value's index in its ParameterValues, and its place among all of the parameters.
  template <class Use>
  void each_parameter(Use use) const {
    for (int layer = 0; layer < work_.depth(); ++layer) {
      const LayerParameters& p = plan_.parameters[layer];
      const std::array views{p.weight, p.self_weight, p.bias, p.attention};
      const int width = work_.layers[layer].width();
      for (int which = 0; which < ParameterValues::kCount; ++which) {
        const View& view = views[which];
        const std::size_t first = view.offset + (view.store == Store::Vectors ? matrix_values_ : 0);
        for (std::size_t k = 0; k < inputs_.parameters[layer].of[which].size(); ++k)
          use(layer, which, k, first + k / width * view.pitch + k % width);
      }
    }
  }

  std::vector<ParameterValues> unpacked(const std::vector<float>& all) const {
    std::vector<ParameterValues> result = inputs_.parameters;
    each_parameter([&](int layer, int which, std::size_t k, std::size_t place) {
      result[layer].of[which][k] = all[place];
    });
    return result;
  }

  std::int64_t graph_vertices() const { return std::ranges::max(inputs_.graphs.vertices()) + 1; }
  Rows<T> resident_x() const {
    const int packets = plan_.x.columns / kValues;
    return {reinterpret_cast<Packet<T>*>(all_x_.data()), static_cast<int>(graph_vertices()), packets,
            packets};
  }
  Rows<T> rows(const View& view) const {
    if (view.empty()) return {};
    const std::array stores{activations_.data(), working_.data(), matrix_gradients_.data(),
                            working_.data() + matrix_values_};
    return {reinterpret_cast<Packet<T>*>(stores[static_cast<int>(view.store)] + view.offset),
            static_cast<int>(view.rows), view.columns / kValues, view.pitch / kValues};
  }

  // For a kernel whose threads each take several rows. Few blocks mean few atomic additions.
  static dim3 walking_grid(const Rows<T>& over, int lanes, int rows_each) {
    constexpr unsigned kFillsTheCard = 1056;
    const unsigned tiles = blocks_for(over.packets, lanes);
    return {
        std::min(blocks_for(over.count, kBlockThreads / lanes * rows_each), blocks_for(kFillsTheCard, tiles)),
        tiles};
  }

  // The fastest of a few such grids.
  template <class... Arguments>
  static Launch walk(const Rows<T>& over, bool tiled, void (*kernel)(Arguments...),
                     std::type_identity_t<Arguments>... arguments) {
    std::vector<Launch> launches;
    for (const int rows_each : {1, 4, 16}) {
      dim3 grid = walking_grid(over, lanes_for(over.packets), rows_each);
      if (!tiled) grid = grid.x * grid.y;
      launches.push_back(
          [=](cudaStream_t stream) { kernel<<<grid, kBlockThreads, 0, stream>>>(arguments...); });
    }
    return *std::ranges::min_element(launches, {}, trial);
  }

  template <class... Arguments>
  static Launch on_threads(long long threads, void (*kernel)(Arguments...),
                           std::type_identity_t<Arguments>... arguments) {
    return [=](cudaStream_t stream) {
      kernel<<<blocks_for(threads, kBlockThreads), kBlockThreads, 0, stream>>>(arguments...);
    };
  }

  static Launch in_turn(const std::vector<Launch>& launches) {
    return [=](cudaStream_t stream) {
      for (const Launch& launch : launches) launch(stream);
    };
  }

  Launch launch_of(const Step& step) {
    const Rows<T> out = rows(step.out);
    const Rows<T> a = rows(step.a);
    const int lanes = lanes_for(out.packets);
    switch (step.kind) {
      case Step::Gather:
        return on_threads(1LL * out.count * out.packets, gather_rows<T>, resident_x(), vertices_.data(), out);
      case Step::Dense:
        return tuned_dense(step, {out.first, a.first, rows(step.b).first, rows(step.bias).first},
                           arithmetic_);
      case Step::Aggregate:
      case Step::SparseDense: return aggregation(step);
      case Step::Attention: return attend(step);
      case Step::AttentionGradient: return attention_gradient(step);
      case Step::BiasGradient:
        return walk(out, true, bias_gradient<T>, out, a, lanes,
                    vector_gradients_.data() + plan_.parameters[step.layer].bias.offset);
      case Step::Loss:
        return walk(out, false, cross_entropy<T>, a, work_.layers.back().width(), lanes, labels_.data(), out,
                    progress_.data());
      case Step::Update: break;
    }
    return on_threads(values_, update<T>,
                      {matrix_values_, values_, working_.data(), exact_.data(), matrix_gradients_.data(),
                       vector_gradients_.data(), work_.pass == Pass::Adam ? moments_.data() : nullptr},
                      progress_.data());
  }

  SparseMatrix& adjacency(int layer, bool transposed) const {
    return inputs_.graphs.adjacency(work_, inputs_.extent, layer, transposed);
  }

  Launch aggregation(const Step& step) {
    const bool transposed = step.transpose_first;
    const bool is_x = step.kind == Step::SparseDense;
    SparseMatrix& matrix =
        is_x ? inputs_.graphs.sparse_x(work_, transposed) : adjacency(step.layer, transposed);
    const Rows<T> x = rows(step.a);
    const Rows<T> y = rows(step.out);
    const Rows<T> addend = rows(step.b);
    AggregateArguments<T> arguments{.x = x.first,
                                    .y = y.first,
                                    .row_packets = y.packets,
                                    .x_pitch = x.pitch,
                                    .y_pitch = y.pitch,
                                    .addend = addend.first,
                                    .addend_pitch = addend.pitch,
                                    .addend_rows = addend.count,
                                    .bias = rows(step.bias).first,
                                    .relu = step.relu};
    const LayerKind kind = work_.layers[step.layer].kind;
    if (!is_x && kind == LayerKind::Gat) {
      const Attention& attention = attentions_.at(step.layer);
      arguments.weights = transposed ? attention.transposed_coefficients : attention.coefficients;
      arguments.heads = attention.heads;
    } else if (is_x || inputs_.graphs.needs_weights(work_, step.layer, transposed)) {
      arguments.weights = matrix.weights.data();
    } else {
      arguments.mean = kind == LayerKind::Sage && work_.aggregate == "mean";
    }
    return tuned_aggregation(matrix.device, arguments).launch;
  }

  Launch attend(const Step& step) {
    const Rows<T> z = rows(step.a);
    const int heads = work_.layers[step.layer].heads;
    const SparseMatrix& matrix = adjacency(step.layer, false);
    const SparseMatrix& transpose = adjacency(step.layer, true);
    const auto for_nodes = [&] {
      return reinterpret_cast<float2*>(scratch_.emplace_back(2LL * z.count * heads).data());
    };
    const auto for_entries = [&] { return scratch_.emplace_back(matrix.graph.entries() * heads).data(); };
    const Attention a{heads,
                      lanes_for(blocks_for(z.packets / heads, 2)),
                      team_rows(matrix),
                      team_rows(transpose),
                      matrix.row_of.data(),
                      transpose.mirror.data(),
                      for_nodes(),
                      for_nodes(),
                      for_entries(),
                      for_entries(),
                      for_entries()};
    attentions_.emplace(step.layer, a);
    return in_turn({on_threads(1LL * z.count * heads * a.lanes, node_scores<T>, a, z,
                               rows(plan_.parameters[step.layer].attention)),
                    on_threads(1LL * a.rows.blocks(heads) * kBlockThreads, row_softmax, a)});
  }

  Launch attention_gradient(const Step& step) {
    const Attention& a = attentions_.at(step.layer);
    const Rows<T> z = rows(step.a);
    const View& vectors = plan_.parameters[step.layer].attention;
    const auto entries = static_cast<int>(adjacency(step.layer, false).graph.entries());
    return in_turn(
        {on_threads(1LL * entries * a.heads * a.lanes, coefficient_gradients<T>, a, entries, z, rows(step.b)),
         on_threads(1LL * a.rows.blocks(a.heads) * kBlockThreads, row_gradients, a),
         on_threads(1LL * a.columns.blocks(a.heads) * kBlockThreads, column_gradients, a),
         walk(z, true, score_gradients<T>, a, z, rows(vectors), lanes_for(z.packets), rows(step.out),
              vector_gradients_.data() + vectors.offset)});
  }

  const ModelInputs& inputs_;
  const ModelWork& work_;
  ModelPlan plan_;
  Arithmetic arithmetic_;
  std::int64_t matrix_values_;
  std::int64_t values_;  // With the vectors'.
  DeviceArray<std::uint32_t> vertices_;
  DeviceArray<int> labels_;
  DeviceArray<T> activations_;
  DeviceArray<T> all_x_;  // What a sample's rows are gathered from.
  DeviceArray<T> working_;
  DeviceArray<float> exact_;
  DeviceArray<T> matrix_gradients_;
  DeviceArray<float> vector_gradients_;
  DeviceArray<float2> moments_;
  DeviceArray<Progress> progress_;
  std::deque<DeviceArray<float>> scratch_;
  std::map<int, Attention> attentions_;  // By layer.
  std::vector<Launch> launches_;
};

}  // namespace wsesim::gpu
