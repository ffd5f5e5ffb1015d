# Builds gpu_baseline with nvcc alone (CUDA 12 or later), for a machine that has none of wsesim's libraries:
#   make -j -C validation/gpu/cuda [ARCH=sm_90] [BUILD=folder]
ROOT := ../../..
BUILD ?= $(ROOT)/build/cuda
ARCH ?= native
NVCC ?= nvcc
FLAGS := -std=c++20 -O2 -arch=$(ARCH) --expt-relaxed-constexpr --extended-lambda -Xcompiler -fopenmp,-ffp-contract=off -I$(ROOT)

VPATH := ../workload $(ROOT)/kernels/graph
SOURCES := $(notdir $(wildcard *.cu *.cpp ../workload/*.cpp)) csr.cpp generate.cpp
HEADERS := $(wildcard *.cuh *.hpp ../workload/*.hpp $(ROOT)/kernels/graph/*.hpp $(ROOT)/sim/core/*.hpp)

$(BUILD)/gpu_baseline: $(SOURCES:%=$(BUILD)/%.o)
	$(NVCC) $(FLAGS) $^ -o $@ -lcusparse -lcublas -lcublasLt -lnvrtc -lcuda -ldl

$(BUILD)/%.o: % $(HEADERS)
	@mkdir -p $(BUILD)
	$(NVCC) $(FLAGS) -c $< -o $@
