find_package(yaml-cpp REQUIRED)

synapsex_library(vision FAST PUBLIC base data nn PRIVATE nlohmann_json::nlohmann_json report yaml-cpp)
set_source_files_properties(annotated.cpp coco.cpp examples.cpp layout.cpp network.cpp yolo.cpp
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
