# hwquirk_embed(<target> <name> <files>...) defines hwquirk::embedded::<name>() and <name>_digest().
# The same file, run as a script, writes that source.
if(NOT CMAKE_SCRIPT_MODE_FILE)
  function(hwquirk_embed target name)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DFILES=${ARGN}" "-DOUTPUT=${output}" -P
              "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      DEPENDS ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
      VERBATIM)
    target_sources(${target} PRIVATE "${output}")
    set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endfunction()
  return()
endif()

set(index 0)
foreach(path IN LISTS FILES)
  file(READ "${path}" hex HEX)
  string(APPEND all_bytes "${hex}")
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${hex}")
  get_filename_component(file_name "${path}" NAME)
  string(APPEND arrays "constexpr char file${index}[] = {${bytes}};\n")
  string(APPEND entries "{\"${file_name}\", {file${index}, sizeof file${index}}},")
  math(EXPR index "${index} + 1")
endforeach()
string(SHA256 digest "${all_bytes}")
string(SUBSTRING "${digest}" 0 16 digest)
file(WRITE "${OUTPUT}" "#include \"quirks/embedded.hpp\"
namespace hwquirk::embedded {
namespace {
${arrays}constexpr File files[] = {${entries}};
}
std::span<const File> ${NAME}() { return files; }
std::string_view ${NAME}_digest() { return \"${digest}\"; }
}
")
