cmake_minimum_required(VERSION 3.20)
project(relax LANGUAGES CXX)
find_package(wsesim REQUIRED)
wsesim_add_plugin(relax relax.cpp)
