"""`python -m dollygrip`"""

from dollygrip.cli.main import main

if __name__ == "__main__":
    main()
