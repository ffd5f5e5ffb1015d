// The ways in which a command can fail. Each has its exit code and one message that names the cause.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace wsesim {

enum class ExitCode { Done = 0, Environment = 1, BadInput = 2, DoesNotFit = 3, Program = 4, Mismatch = 5 };

class Error : public std::runtime_error {
 public:
  Error(ExitCode code, const std::string& message) : std::runtime_error(message), code_(code) {}
  ExitCode code() const { return code_; }

 private:
  ExitCode code_;
};

template <ExitCode Code>
class ErrorOf : public Error {
 public:
  template <class... Args>
  explicit ErrorOf(fmt::format_string<Args...> format, Args&&... args)
      : Error(Code, fmt::format(format, std::forward<Args>(args)...)) {}
};

using EnvironmentError = ErrorOf<ExitCode::Environment>;  // A full disk, a folder that cannot be written.
using InputError = ErrorOf<ExitCode::BadInput>;           // Names the file, line and key.
using FitError = ErrorOf<ExitCode::DoesNotFit>;           // Names the resource, the PE and what would fit.
using ProgramError = ErrorOf<ExitCode::Program>;          // The simulated program broke a hardware rule.
using MismatchError = ErrorOf<ExitCode::Mismatch>;        // The result differs from the reference.

class DeadlockError : public ProgramError {
 public:
  using ProgramError::ProgramError;
};

// Within a catch block: the exception, as an Error. One that is not ours is put down to the environment.
Error current_error();

}  // namespace wsesim
