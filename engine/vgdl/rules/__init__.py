"""The rules of VGDL as kernels, one file for each family. They read tables, so they are compiled once for all games."""
