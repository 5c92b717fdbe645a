synapsex_module(synapsex_window window.cpp FOR video LOADED_BY window.cpp LINK Qt6::Gui)
