add_subdirectory(workload)

wsesim_room(gpu USES gpu_workload run gnn sampling stencil formats)

file(GLOB cards CONFIGURE_DEPENDS cards/*.yaml)
file(GLOB timings CONFIGURE_DEPENDS cards/*.csv)
wsesim_embed(wsesim_gpu embedded_cards ${cards})
wsesim_embed(wsesim_gpu embedded_gpu_timings ${timings})

# The CUDA program is no part of the build. Where there is a toolkit, a test compiles it, which needs no card.
if(WSESIM_TESTS)
  find_package(CUDAToolkit 12 QUIET)
  find_program(WSESIM_MAKE make)
  if(CUDAToolkit_FOUND AND TARGET CUDA::cusparse AND TARGET CUDA::cublasLt AND TARGET CUDA::nvrtc AND WSESIM_MAKE)
    add_test(NAME gpu_baseline_compiles
             COMMAND ${WSESIM_MAKE} -C ${CMAKE_CURRENT_SOURCE_DIR}/cuda ARCH=sm_90
                     NVCC=${CUDAToolkit_NVCC_EXECUTABLE} BUILD=${PROJECT_BINARY_DIR}/cuda)
  endif()
endif()
