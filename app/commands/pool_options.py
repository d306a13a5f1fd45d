"""The options that say where work runs. They are apart from `experiments`, so that `train` starts without it."""

import argparse


def add_pool_options(parser: argparse.ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--jobs", type=int, metavar="N", help="processes on this machine (default: one for each core)")
    where.add_argument("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
