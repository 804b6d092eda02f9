# As much of Zephyr's build system as byname's module and example use, for this computer.
macro(zephyr_library_named name)
    set(ZEPHYR_CURRENT_LIBRARY ${name})
    add_library(${name} STATIC)
    target_link_libraries(${name} PUBLIC zephyr_interface)
    target_link_libraries(app PRIVATE ${name})
endmacro()

function(zephyr_library_sources)
    target_sources(${ZEPHYR_CURRENT_LIBRARY} PRIVATE ${ARGN})
endfunction()

function(zephyr_include_directories)
    target_include_directories(zephyr_interface INTERFACE ${ARGN})
endfunction()

enable_language(C)
add_library(zephyr_interface INTERFACE)
zephyr_include_directories("${CMAKE_CURRENT_LIST_DIR}/include")
add_executable(app)
target_link_libraries(app PRIVATE zephyr_interface)

file(STRINGS prj.conf settings REGEX "=y$")
foreach(setting IN LISTS settings)
    string(REPLACE "=y" "" setting ${setting})
    set(${setting} y)
endforeach()
add_subdirectory("${EXTRA_ZEPHYR_MODULES}/zephyr" module)
