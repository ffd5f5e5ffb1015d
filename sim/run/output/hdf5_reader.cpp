#include "sim/run/output/hdf5_reader.hpp"

#include <H5Cpp.h>

#include <filesystem>

#include "sim/core/computer.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim {
namespace {

Figure::Value read_attribute(const H5::Attribute& attribute) {
  const auto read_as = [&](auto number, const H5::PredType& type) {
    attribute.read(type, &number);
    return Figure::Value(number);
  };
  if (attribute.getSpace().getSimpleExtentNpoints() != 1) return {};
  if (attribute.getTypeClass() == H5T_FLOAT) return read_as(double{}, H5::PredType::NATIVE_DOUBLE);
  if (attribute.getTypeClass() == H5T_INTEGER) {
    const Figure::Value number = read_as(std::int64_t{}, H5::PredType::NATIVE_INT64);
    return attribute.getStorageSize() == sizeof(bool) ? std::get<std::int64_t>(number) != 0 : number;
  }
  if (attribute.getTypeClass() != H5T_STRING) return {};
  std::string text;
  attribute.read(attribute.getStrType(), text);
  return text;
}

}  // namespace

struct Hdf5Reader::File {
  H5::H5File root;
};

// The library's exceptions are not standard ones.
auto Hdf5Reader::guarded(auto action) const {
  try {
    return action();
  } catch (const H5::Exception& error) {
    throw InputError("{} is not a whole HDF5 file: {}", printable(path_), error.getDetailMsg());
  }
}

Hdf5Reader::Hdf5Reader(std::string path) : path_(std::move(path)) {
  if (std::filesystem::is_other(path_)) throw InputError("{} is not a plain file", printable(path_));
  read_start(path_, 1);  // The library would not say why a file cannot be read.
  guarded([&] {
    // The stdio driver reads only what is asked for. It locks the file like any other, unless told not to.
    H5::Exception::dontPrint();
    H5::FileAccPropList access;
    access.setStdio();
    H5Pset_file_locking(access.getId(), false, true);
    file_ = std::make_unique<File>();
    file_->root.openFile(path_, H5F_ACC_RDONLY, access);
  });
}

Hdf5Reader::~Hdf5Reader() = default;

std::vector<Figure> Hdf5Reader::figures() const {
  return guarded([&] {
    std::vector<Figure> figures;
    for (int i = 0; i < file_->root.getNumAttrs(); ++i) {
      const H5::Attribute attribute = file_->root.openAttribute(i);
      Figure figure{attribute.getName(), read_attribute(attribute)};
      if (!std::holds_alternative<std::monostate>(figure.value)) figures.push_back(std::move(figure));
    }
    return figures;
  });
}

// The library calls it an error if a group on the way is missing.
bool Hdf5Reader::has(const std::string& dataset) const {
  return H5Lexists(file_->root.getId(), dataset.c_str(), H5P_DEFAULT) > 0;
}

std::vector<std::string> Hdf5Reader::members(const std::string& group) const {
  return guarded([&] {
    const H5::Group opened = file_->root.openGroup(group);
    std::vector<std::string> names;
    for (hsize_t i = 0; i < opened.getNumObjs(); ++i) names.push_back(opened.getObjnameByIdx(i));
    return names;
  });
}

std::vector<std::uint64_t> Hdf5Reader::shape(const std::string& dataset) const {
  return guarded([&] {
    const H5::DataSpace space = file_->root.openDataSet(dataset).getSpace();
    std::vector<hsize_t> sizes(space.getSimpleExtentNdims());
    space.getSimpleExtentDims(sizes.data());
    return std::vector<std::uint64_t>(sizes.begin(), sizes.end());
  });
}

template <class T>
std::vector<T> Hdf5Reader::values(const std::string& dataset) const {
  double count = 1;
  for (const std::uint64_t size : shape(dataset)) count *= static_cast<double>(size);
  require_memory(static_cast<std::int64_t>(std::min(count * sizeof(T), 1e18)),
                 fmt::format("{} in {}", dataset, printable(path_)));
  return guarded([&] {
    const H5::DataSet opened = file_->root.openDataSet(dataset);
    // Such a dataset would bring in any file of this computer that it names.
    const H5::DSetCreatPropList storage = opened.getCreatePlist();
    if (storage.getExternalCount() > 0 || storage.getLayout() == H5D_VIRTUAL)
      throw InputError("{}: {} is kept in another file", printable(path_), dataset);
    std::vector<T> all(static_cast<std::size_t>(count));
    if (!all.empty())
      opened.read(all.data(),
                  std::is_integral_v<T> ? H5::PredType::NATIVE_INT64 : H5::PredType::NATIVE_FLOAT);
    return all;
  });
}

std::vector<float> Hdf5Reader::floats(const std::string& dataset) const { return values<float>(dataset); }

std::vector<std::int64_t> Hdf5Reader::integers(const std::string& dataset) const {
  return values<std::int64_t>(dataset);
}

}  // namespace wsesim
