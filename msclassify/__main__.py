"""``python -m msclassify``."""

from msclassify.cli import main

if __name__ == "__main__":
    main()
