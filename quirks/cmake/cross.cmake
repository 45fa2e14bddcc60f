# Toolchain file for Debian's cross compilers. scripts/fetch-sysroot makes HWQUIRK_SYSROOT.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HWQUIRK_TRIPLET HWQUIRK_SYSROOT)
set(CMAKE_SYSTEM_NAME Linux)
string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR "${HWQUIRK_TRIPLET}")
set(CMAKE_CXX_COMPILER "${HWQUIRK_TRIPLET}-g++")

# Header-only libraries come from the host; compiled ones only from the sysroot.
set(CMAKE_FIND_ROOT_PATH "${HWQUIRK_SYSROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_CXX_FLAGS_INIT "-isystem \"${HWQUIRK_SYSROOT}/usr/include/${HWQUIRK_TRIPLET}\" -Wno-psabi")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--allow-shlib-undefined")
