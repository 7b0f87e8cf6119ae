add_subdirectory(wrightc)
add_subdirectory(wright-extract)
add_subdirectory(wright-retest)
