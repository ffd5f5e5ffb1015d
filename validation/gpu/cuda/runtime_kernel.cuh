// A kernel compiled at run time by NVRTC, for the card in use.
#pragma once

#include <cuda.h>
#include <nvrtc.h>

#include "validation/gpu/cuda/device.cuh"

namespace wsesim::gpu {

inline void check(CUresult status) {
  const char* reason = "unknown error";
  if (status == CUDA_SUCCESS) return;
  cuGetErrorString(status, &reason);
  throw std::runtime_error(std::string("CUDA driver: ") + reason);
}

inline void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS) throw std::runtime_error(std::string("NVRTC: ") + nvrtcGetErrorString(status));
}

class RuntimeKernel {
 public:
  RuntimeKernel(const std::string& source, const char* name) {
    int major = 0;
    int minor = 0;
    check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, 0));
    const std::string architecture = "-arch=sm_" + std::to_string(major * 10 + minor);
    const char* options[] = {architecture.c_str(), "-std=c++17"};

    nvrtcProgram program = nullptr;
    std::size_t size = 0;
    check(nvrtcCreateProgram(&program, source.c_str(), name, 0, nullptr, nullptr));
    if (nvrtcCompileProgram(program, 2, options) != NVRTC_SUCCESS) {
      check(nvrtcGetProgramLogSize(program, &size));
      std::string log(size, '\0');
      check(nvrtcGetProgramLog(program, log.data()));
      throw std::runtime_error("NVRTC: " + log);
    }
    check(nvrtcGetCUBINSize(program, &size));
    std::vector<char> binary(size);
    check(nvrtcGetCUBIN(program, binary.data()));
    check(nvrtcDestroyProgram(&program));
    check(cuModuleLoadData(&module_, binary.data()));
    check(cuModuleGetFunction(&function_, module_, name));
  }
  RuntimeKernel(const RuntimeKernel&) = delete;
  ~RuntimeKernel() { cuModuleUnload(module_); }

  void launch(dim3 grid, dim3 block, cudaStream_t stream, void** arguments) const {
    check(cuLaunchKernel(function_, grid.x, grid.y, grid.z, block.x, block.y, block.z, 0, stream, arguments,
                         nullptr));
  }

 private:
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
};

}  // namespace wsesim::gpu
