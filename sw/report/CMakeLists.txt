synapsex_library(report PUBLIC base nn PRIVATE nlohmann_json::nlohmann_json)
