synapsex_module(synapsex_mpi relay.cpp ../message.cpp FOR workers LOADED_BY ranks.cpp
                LINK base MPI::MPI_CXX)
