#include "sim/run/output/hdf5.hpp"

#include "sim/core/error.hpp"
#include "sim/run/output/hdf5_reader.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

TEST_CASE("figures come back from a file with their types and in their order") {
  const ScratchFolder folder;
  const std::vector<Figure> figures{
      {"z", true}, {"m", std::int64_t{1} << 40}, {"a", 0.25}, {"b", std::string(100'000, 'x')}};
  Hdf5Writer file;
  for (const Figure& figure : figures) file.add(figure);
  file.add(Figure{"unset"});
  file.save(folder.path("a.h5"), hdf5_kind("a test", "config"));
  const std::vector<Figure> read = Hdf5Reader(folder.path("a.h5")).figures();
  REQUIRE(read.size() == figures.size());
  for (std::size_t i = 0; i < read.size(); ++i)
    CHECK((read[i].key == figures[i].key && read[i].value == figures[i].value));

  const std::string cut = folder.write("cut.h5", folder.read("a.h5").substr(0, 2000));
  check_error<InputError>([&] { Hdf5Reader(cut).figures(); }, {"cut.h5", "not a whole HDF5 file"});
}

TEST_CASE("datasets may share a name with an axis, and axes of one name may differ in size") {
  Hdf5Writer file;
  CHECK_NOTHROW(file.add(Dataset{"/values/u", "1", {{"x", 2}}, std::vector<float>(2)}));
  CHECK_NOTHROW(file.add(Dataset{"/values/x", "1", {{"x", 2}}, std::vector<float>(2)}));
  CHECK_NOTHROW(file.add(Dataset{"/values/v", "1", {{"x", 3}}, std::vector<float>(3)}));
  CHECK_NOTHROW(file.add(Dataset{"/values/none", "1", {{"entry", 0}}, std::vector<float>()}));
}

TEST_CASE("a dataset whose axes do not match its values is refused") {
  check_error<ProgramError>([] { Hdf5Writer().add(Dataset{"/a", "1", {{"x", 3}}, std::vector<float>(2)}); },
                            {"/a", "2 values"});
}

}  // namespace
}  // namespace wsesim::testing
