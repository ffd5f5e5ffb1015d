#include "sim/run/output/hdf5.hpp"

#include <H5Cpp.h>
#include <H5DSpublic.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "sim/core/error.hpp"
#include "sim/run/output/hdf5_reader.hpp"

namespace wsesim {
namespace {

constexpr std::size_t kGrowthBytes = 1 << 20;
constexpr hsize_t kChunkElements = 1 << 18;
constexpr std::size_t kWorthCompressing = 1 << 12;

const H5::PredType& stored_type(bool) { return H5::PredType::NATIVE_HBOOL; }
const H5::PredType& stored_type(float) { return H5::PredType::NATIVE_FLOAT; }
const H5::PredType& stored_type(double) { return H5::PredType::NATIVE_DOUBLE; }
const H5::PredType& stored_type(std::int32_t) { return H5::PredType::NATIVE_INT32; }
const H5::PredType& stored_type(std::int64_t) { return H5::PredType::NATIVE_INT64; }

H5::StrType text_type() {
  H5::StrType type(H5::PredType::C_S1, H5T_VARIABLE);
  type.setCset(H5T_CSET_UTF8);
  return type;
}

void set_attribute(const H5::H5Object& object, const std::string& name, const std::string& text) {
  object.createAttribute(name, text_type(), H5S_SCALAR).write(text_type(), text);
}
void set_attribute(const H5::H5Object&, const std::string&, std::monostate) {}
void set_attribute(const H5::H5Object& object, const std::string& name, auto number) {
  object.createAttribute(name, stored_type(number), H5S_SCALAR).write(stored_type(number), &number);
}

H5::FileAccPropList in_memory() {
  H5::Exception::dontPrint();
  H5::FileAccPropList access;
  access.setCore(kGrowthBytes, false);
  return access;
}

H5::FileCreatPropList keeping_attribute_order() {
  H5::FileCreatPropList creation;
  H5Pset_attr_creation_order(creation.getId(), H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  return creation;
}

H5::DSetCreatPropList compressed(std::vector<hsize_t> chunk, std::size_t elements) {
  chunk[0] = std::clamp<hsize_t>(kChunkElements * chunk[0] / elements, 1, chunk[0]);
  H5::DSetCreatPropList creation;
  creation.setChunk(static_cast<int>(chunk.size()), chunk.data());
  creation.setShuffle();
  creation.setDeflate(1);
  return creation;
}

// The library's exceptions are not standard ones.
void guarded(std::string_view what, auto action) {
  errno = 0;
  try {
    action();
  } catch (const H5::Exception& error) {
    if (errno == ENOMEM) throw std::bad_alloc();
    throw EnvironmentError("cannot store {} in HDF5: {}", what, error.getDetailMsg());
  }
}

}  // namespace

class Hdf5Writer::File {
 public:
  // The library first tries to open a file of that name, so it is one that cannot exist. No two open
  // files may share it.
  H5::H5File root{fmt::format("/dev/null/{}", reinterpret_cast<std::uintptr_t>(this)), H5F_ACC_TRUNC,
                  keeping_attribute_order(), in_memory()};

  template <class T>
  H5::DataSet write(const std::string& path, const std::vector<Axis>& axes, const std::vector<T>& values) {
    std::vector<hsize_t> shape;
    std::size_t elements = 1;
    for (const Axis& axis : axes) elements *= shape.emplace_back(axis.size);
    if (elements != values.size()) {
      throw ProgramError("the dataset {} has {} values, but its axes hold {}", path, values.size(), elements);
    }
    make_groups_above(path);
    make_room_for(path);
    const H5::DataSpace space(static_cast<int>(shape.size()), shape.data());
    if constexpr (std::is_same_v<T, std::string>) {
      std::vector<const char*> texts;
      for (const std::string& text : values) texts.push_back(text.c_str());
      H5::DataSet dataset = root.createDataSet(path, text_type(), space);
      if (elements > 0) dataset.write(texts.data(), text_type());
      return dataset;
    } else {
      const bool compresses = std::is_integral_v<T> && elements >= kWorthCompressing;
      H5::DataSet dataset = root.createDataSet(
          path, stored_type(T{}), space, compresses ? compressed(shape, elements) : H5::DSetCreatPropList());
      if (elements > 0) dataset.write(values.data(), stored_type(T{}));
      return dataset;
    }
  }

  void attach_scales(const H5::DataSet& dataset, const std::string& path, const std::vector<Axis>& axes) {
    const std::string group = path.substr(0, path.rfind('/') + 1);
    for (unsigned i = 0; i < axes.size(); ++i) {
      const H5::DataSet scale = scale_for(group + axes[i].name, axes[i]);
      if (H5DSattach_scale(dataset.getId(), scale.getId(), i) < 0 ||
          H5DSset_label(dataset.getId(), i, axes[i].name.c_str()) < 0) {
        throw H5::Exception("attach_scales", "its axis " + axes[i].name + " was refused");
      }
    }
  }

 private:
  void make_groups_above(const std::string& path) {
    for (std::size_t end = path.find('/', 1); end != std::string::npos; end = path.find('/', end + 1)) {
      if (!root.nameExists(path.substr(0, end))) root.createGroup(path.substr(0, end));
    }
  }

  // A dataset keeps its name, and an axis that wants the same one gets a "_" after it.
  void make_room_for(const std::string& path) {
    auto scale = scale_sizes_.extract(path);
    if (scale.empty()) return;
    while (root.nameExists(scale.key())) scale.key() += '_';
    root.moveLink(path, scale.key());
    scale_sizes_.insert(std::move(scale));
  }

  H5::DataSet scale_for(std::string path, const Axis& axis) {
    for (; root.nameExists(path); path += '_') {
      const auto known = scale_sizes_.find(path);
      if (known != scale_sizes_.end() && known->second == axis.size) return root.openDataSet(path);
    }
    std::vector<std::int64_t> coordinates(axis.size);
    for (std::size_t i = 0; i < axis.size; ++i) coordinates[i] = static_cast<std::int64_t>(i) * axis.step;
    H5::DataSet scale =
        axis.labels.empty() ? write(path, {axis}, coordinates) : write(path, {axis}, axis.labels);
    H5DSset_scale(scale.getId(), axis.name.c_str());
    set_attribute(scale, "units", std::string(axis.name == "cycle" ? "cycles" : "1"));
    scale_sizes_[path] = axis.size;
    return scale;
  }

  std::map<std::string, std::size_t> scale_sizes_;  // By path.
};

Hdf5Writer::Hdf5Writer() {
  guarded("anything", [&] { file_ = std::make_unique<File>(); });
}

Hdf5Writer::~Hdf5Writer() = default;

void Hdf5Writer::add(const Figure& figure) {
  guarded(figure.key, [&] {
    std::visit([&](const auto& value) { set_attribute(file_->root, figure.key, value); }, figure.value);
  });
}

void Hdf5Writer::add(const Dataset& dataset) {
  guarded(dataset.path, [&] {
    const H5::DataSet stored = std::visit(
        [&](const auto& values) { return file_->write(dataset.path, dataset.axes, values); }, dataset.values);
    set_attribute(stored, "units", dataset.units.empty() ? std::string("1") : dataset.units);
    file_->attach_scales(stored, dataset.path, dataset.axes);
  });
}

void Hdf5Writer::add_texts(const std::string& path, const Axis& axis, const std::vector<std::string>& texts) {
  guarded(path, [&] { file_->attach_scales(file_->write(path, {axis}, texts), path, {axis}); });
}

void Hdf5Writer::save(const std::string& path, const FileKind& kind) {
  std::string bytes;
  guarded(path, [&] {
    file_->root.flush(H5F_SCOPE_GLOBAL);
    bytes.resize(std::max<ssize_t>(0, H5Fget_file_image(file_->root.getId(), nullptr, 0)));
    if (H5Fget_file_image(file_->root.getId(), bytes.data(), bytes.size()) <= 0) {
      throw H5::Exception("save", "the file's image could not be copied");
    }
  });
  write_file(path, kind, bytes);
}

FileKind hdf5_kind(std::string name, std::string attribute) {
  return {std::move(name), [attribute = std::move(attribute)](const std::string& path) {
            try {
              const std::vector<Figure> figures = Hdf5Reader(path).figures();
              return std::ranges::count(figures, "wsesim_version", &Figure::key) > 0 &&
                     std::ranges::count(figures, attribute, &Figure::key) > 0;
            } catch (const InputError&) {
              return false;
            }
          }};
}

}  // namespace wsesim
