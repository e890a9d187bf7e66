cmake_minimum_required(VERSION 3.18...4.0)
project(interlign LANGUAGES CXX)

option(INTERLIGN_WERROR "Treat compiler warnings as errors" OFF)
option(INTERLIGN_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Eigen comes from conda or the system, else from the build requirement cmeel-eigen. No version
# range admits both 3.4 and 5.0, so the version is checked afterwards.
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c
          "from importlib.metadata import distribution as d; print(d('cmeel-eigen').locate_file('cmeel.prefix'))"
  OUTPUT_VARIABLE eigen_fallback OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(Eigen3 CONFIG REQUIRED PATHS "${eigen_fallback}")
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "Eigen 3.4 or later is needed; found ${Eigen3_VERSION} in ${Eigen3_DIR}")
endif()
message(STATUS "Eigen ${Eigen3_VERSION} from ${Eigen3_DIR}")

add_library(settings INTERFACE)
target_include_directories(settings INTERFACE cpp)
target_link_libraries(settings INTERFACE Eigen3::Eigen Threads::Threads)
if(MSVC)
  target_compile_options(settings INTERFACE /W3 /utf-8 $<$<BOOL:${INTERLIGN_WERROR}>:/WX>)
else()
  target_compile_options(settings INTERFACE -Wall -Wextra -Wpedantic -fno-math-errno
                                            $<$<BOOL:${INTERLIGN_WERROR}>:-Werror>)
endif()
if(INTERLIGN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(settings INTERFACE ${sanitizers} -g1 -O1)
  target_link_options(settings INTERFACE ${sanitizers})
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "\\.simd\\.cpp$")
list(FILTER sources EXCLUDE REGEX "\\.simd\\.cpp$")

pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE settings)

# Each *.simd.cpp is compiled once for each instruction set; see cpp/runtime/isa.hpp.
set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC
   AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  list(APPEND instruction_sets avx2 avx512)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  target_compile_definitions(settings INTERFACE INTERLIGN_X86_KERNELS)
endif()
if(kernels)
  foreach(isa IN LISTS instruction_sets)
    add_library(kernels_${isa} OBJECT ${kernels})
    target_compile_definitions(kernels_${isa} PRIVATE INTERLIGN_ISA=${isa} Eigen=Eigen_${isa})
    target_compile_options(kernels_${isa} PRIVATE ${${isa}_flags})
    target_link_libraries(kernels_${isa} PRIVATE settings)
    target_link_libraries(_core PRIVATE kernels_${isa})
  endforeach()
endif()

install(TARGETS _core LIBRARY DESTINATION interlign)
