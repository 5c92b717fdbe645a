synapsex_library(report PUBLIC base PRIVATE nlohmann_json::nlohmann_json)
