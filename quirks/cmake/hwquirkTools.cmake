# Finds or builds the programs that the CMake functions run.

# Under FetchContent or add_subdirectory nothing is built yet, so this builds a tool for the host.
function(_hwquirk_build_tool kind source binary)
  set(folder "${binary}/host")
  string(COMPARE EQUAL "${kind}" command probing)
  set(options -DCMAKE_BUILD_TYPE=Release -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=16
              -DBUILD_TESTING=OFF -DHWQUIRK_BUILD_PROBE=${probing} -G "${CMAKE_GENERATOR}"
              "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}")
  if(CMAKE_CXX_COMPILER AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND options "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}")
  endif()
  set(ENV_COMMAND "${CMAKE_COMMAND}" -E env --unset=CXX --unset=CXXFLAGS --unset=LDFLAGS
                  --unset=CMAKE_TOOLCHAIN_FILE "${CMAKE_COMMAND}")
  cmake_host_system_information(RESULT jobs QUERY NUMBER_OF_LOGICAL_CORES)
  message(STATUS "hwquirk: building its ${kind} tool for this machine")
  execute_process(COMMAND ${ENV_COMMAND} -S "${source}" -B "${folder}" ${options}
                          "-DCMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}"
                  RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT failed)
    execute_process(COMMAND ${ENV_COMMAND} --build "${folder}" --config Release --parallel ${jobs}
                            --target hwquirk_${kind}
                    RESULT_VARIABLE failed OUTPUT_VARIABLE log ERROR_VARIABLE log)
  endif()
  if(failed)
    message(FATAL_ERROR "hwquirk's ${kind} tool did not build. Install what its README lists, or set "
                        "HWQUIRK_EXECUTABLE to an installed hwquirk.\n${log}")
  endif()
  file(READ "${folder}/${kind}-Release.path" path)
  set_property(GLOBAL PROPERTY hwquirk/tool/${kind} "${path}")
endfunction()

# Sets `query` or `command` to that program. There is no command where probing is not possible.
function(_hwquirk_tool kind)
  get_property(path GLOBAL PROPERTY hwquirk/tool/${kind})
  get_property(source GLOBAL PROPERTY hwquirk/source)
  if(NOT path AND NOT source AND NOT HWQUIRK_EXECUTABLE)
    find_program(HWQUIRK_EXECUTABLE hwquirk NO_CMAKE_FIND_ROOT_PATH NO_CMAKE_PATH NO_CMAKE_SYSTEM_PATH)
  endif()
  if(HWQUIRK_EXECUTABLE)
    get_filename_component(path "${HWQUIRK_EXECUTABLE}" REALPATH)
    if(kind STREQUAL "query")
      get_filename_component(folder "${path}" DIRECTORY)
      get_property(beside GLOBAL PROPERTY hwquirk/query_beside_command)
      set(path "${folder}/hwquirk-query")
      if(NOT EXISTS "${path}")
        set(path "${folder}/${beside}")
      endif()
    endif()
  elseif(NOT path AND source AND (kind STREQUAL "query" OR CMAKE_HOST_SYSTEM_NAME STREQUAL "Linux"))
    _hwquirk_build_tool(${kind} ${source})
    get_property(path GLOBAL PROPERTY hwquirk/tool/${kind})
  endif()
  if(kind STREQUAL "query" AND NOT EXISTS "${path}")
    message(FATAL_ERROR "hwquirk has no tools that run on this machine. Install it here too, and "
                        "put it on PATH or in HWQUIRK_EXECUTABLE.")
  endif()
  set(${kind} "${path}" PARENT_SCOPE)
endfunction()
