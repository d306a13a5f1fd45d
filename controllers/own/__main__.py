"""Starts an agent's process. multiprocessing does not import a module of this name again in each worker."""

from .child import main

if __name__ == "__main__":
    main()
