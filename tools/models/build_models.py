"""Trains the built-in models on all the data."""

from pathlib import Path

from training import Workshop


def main() -> None:
    parser = Workshop.parser(__doc__)
    parser.add_argument("folder", type=Path, help="where the models go")
    options = parser.parse_args()
    workshop = Workshop.open(options)
    workshop.train(workshop.real, workshop.lab, options.seed, options.folder)


if __name__ == "__main__":
    main()
