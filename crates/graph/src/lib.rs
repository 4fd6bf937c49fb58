//! Nearest neighbours and graph Laplacians.
