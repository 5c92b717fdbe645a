synapsex_module(synapsex_video reader.cpp writer.cpp FOR video LOADED_BY video.cpp
                LINK PkgConfig::FFMPEG fmt::fmt)
