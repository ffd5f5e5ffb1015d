// The child writes to a pipe: any number of progress reports, then the timeline, then the result or an error.
// Both ends are the same executable, so plain values travel as their bytes.
#include "sim/systemc/child_process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "sim/core/error.hpp"

namespace wsesim::systemc {
namespace {

enum class Message : std::uint8_t { Progress, Timeline, Result, Error, Deadlock, OutOfMemory, Exception };

struct BrokenPipe {};

class Pipe {
 public:
  Pipe(int descriptor, const char* mode) : file_(fdopen(descriptor, mode)) {
    if (file_ == nullptr) throw std::bad_alloc();
  }
  Pipe(const Pipe&) = delete;
  ~Pipe() { std::fclose(file_); }

  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    write(&value, sizeof value);
  }
  void put_all(const auto& values) {
    put(values.size());
    write(values.data(), values.size() * sizeof values[0]);
  }
  void flush() {
    if (std::fflush(file_) != 0) throw BrokenPipe();
  }

  template <class T>
  T get() {
    T value;
    read(&value, sizeof value);
    return value;
  }
  template <class Container>
  Container get_all() {
    Container values;
    values.resize(get<std::size_t>());
    read(values.data(), values.size() * sizeof values[0]);
    return values;
  }
  void read(void* to, std::size_t bytes) {
    if (bytes > 0 && std::fread(to, bytes, 1, file_) != 1) throw BrokenPipe();
  }

 private:
  void write(const void* from, std::size_t bytes) {
    if (bytes > 0 && std::fwrite(from, bytes, 1, file_) != 1) throw BrokenPipe();
  }

  std::FILE* file_;
};

void send_result(Pipe& pipe, const Program& program, const Result& result) {
  pipe.put(Message::Result);
  pipe.put(result.cycles);
  pipe.put(result.first_start);
  pipe.put_all(result.pes);
  pipe.put_all(result.phase_cycles);
  pipe.put(result.activity);
  pipe.put(result.busy.bin_cycles());
  pipe.put_all(result.busy.busy_pe_cycles());
  for (std::size_t pe = 0; pe < result.mesh.size(); ++pe) {
    for (const ArrayImage& array : program.image(result.mesh.coord(pe)).arrays) {
      pipe.put_all(result.memory[pe].bytes(array.buffer));
    }
  }
}

Result receive_result(Pipe& pipe, const Program& program, bool numerics) {
  Result result{.mesh = program.mesh()};
  result.cycles = pipe.get<std::int64_t>();
  result.first_start = pipe.get<Cycle>();
  result.pes = pipe.get_all<std::vector<PeCounters>>();
  result.phase_cycles = pipe.get_all<std::vector<double>>();
  result.activity = pipe.get<Activity>();

  const auto bin_cycles = pipe.get<std::int64_t>();
  const auto bins = pipe.get_all<std::vector<std::int64_t>>();
  result.busy.cut_at(result.cycles);
  for (std::int64_t bin = 0; bin < std::ssize(bins); ++bin) result.busy.add(bin * bin_cycles, 1, bins[bin]);

  for (std::size_t pe = 0; pe < result.mesh.size(); ++pe) {
    const Coord at = result.mesh.coord(pe);
    Sram& sram = result.memory.emplace_back(program.image(at), at, numerics);
    for (const ArrayImage& array : program.image(at).arrays) {
      pipe.read(sram.bytes(array.buffer).data(), pipe.get<std::size_t>());
    }
  }
  return result;
}

void send_timeline(Pipe& pipe, const Timeline* timeline) {
  if (timeline == nullptr) return;
  pipe.put(Message::Timeline);
  for (const Coord at : timeline->pes()) pipe.put_all(timeline->spans(at));
}

void receive_timeline(Pipe& pipe, Timeline& timeline) {
  for (const Coord at : timeline.pes()) {
    for (const Span& span : pipe.get_all<std::vector<Span>>()) timeline.of(at)->add(span);
  }
}

void serve(Pipe& pipe, Engine engine, const Program& program, EngineOptions options) {
  // Reports are sent even if nobody listens: that is how a child learns that its parent is gone.
  options.on_progress = [&](const Progress& progress) {
    pipe.put(Message::Progress);
    pipe.put(progress);
    pipe.flush();
  };
  const auto send_failure = [&](Message kind, const std::exception& error, ExitCode code = {}) {
    send_timeline(pipe, options.timeline);
    pipe.put(kind);
    pipe.put(code);
    pipe.put_all(std::string_view(error.what()));
  };
  std::optional<Result> result;
  try {
    result = engine(program, options);
  } catch (const DeadlockError& error) {
    return send_failure(Message::Deadlock, error);
  } catch (const Error& error) {
    return send_failure(Message::Error, error, error.code());
  } catch (const std::bad_alloc& error) {
    return send_failure(Message::OutOfMemory, error);
  } catch (const std::exception& error) {
    return send_failure(Message::Exception, error);
  }
  send_timeline(pipe, options.timeline);
  send_result(pipe, program, *result);
}

[[noreturn]] void throw_failure(Pipe& pipe, Message kind) {
  const auto code = pipe.get<ExitCode>();
  const auto text = pipe.get_all<std::string>();
  if (kind == Message::Deadlock) throw DeadlockError("{}", text);
  if (kind == Message::OutOfMemory) throw std::bad_alloc();
  if (kind == Message::Exception) throw std::runtime_error(text);
  if (code == ExitCode::Program) throw ProgramError("{}", text);
  if (code == ExitCode::Environment) throw EnvironmentError("{}", text);
  throw Error(code, text);
}

Result listen(Pipe& pipe, const Program& program, const EngineOptions& options) {
  while (true) {
    switch (const auto kind = pipe.get<Message>()) {
      case Message::Progress:
        if (const auto progress = pipe.get<Progress>(); options.on_progress) options.on_progress(progress);
        break;
      case Message::Timeline: receive_timeline(pipe, *options.timeline); break;
      case Message::Result: return receive_result(pipe, program, options.numerics);
      default: throw_failure(pipe, kind);
    }
  }
}

// Never leaves a child behind, however the parent stops listening.
class Child {
 public:
  explicit Child(pid_t id) : id_(id) {}
  Child(const Child&) = delete;
  ~Child() {
    if (id_ == 0) return;
    kill(id_, SIGKILL);
    wait();
  }

  int wait() {
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) {
    }
    id_ = 0;
    return status;
  }

 private:
  pid_t id_;
};

[[noreturn]] void refuse_start(int cause) {
  throw EnvironmentError("cannot start a process for the SystemC engine: {}", std::strerror(cause));
}

}  // namespace

Result run_in_child(Engine engine, const Program& program, const EngineOptions& options) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) refuse_start(errno);
  std::fflush(nullptr);  // Or the child could write the parent's buffered output a second time.
  const pid_t parent = getpid();
  const pid_t id = fork();
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);  // Or it would go on simulating for nobody.
    if (getppid() != parent) _exit(1);
    try {
      close(ends[0]);
      Pipe pipe(ends[1], "w");
      serve(pipe, engine, program, options);
    } catch (...) {
      _exit(1);
    }
    _exit(0);  // The exit handlers are the parent's.
  }

  const int cause = errno;
  close(ends[1]);
  Pipe pipe(ends[0], "r");
  if (id < 0) refuse_start(cause);
  Child child(id);
  try {
    return listen(pipe, program, options);
  } catch (const BrokenPipe&) {
    const int status = child.wait();
    throw EnvironmentError("the SystemC engine's process ended without a result: {}",
                           WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited early");
  }
}

}  // namespace wsesim::systemc
