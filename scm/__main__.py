"""The entry point of `python -m scm`."""

from scm.cli import run

if __name__ == "__main__":
    run()
