"""`python -m askroute` is the `askroute` command."""

from askroute.cli import main

if __name__ == "__main__":
    main()
