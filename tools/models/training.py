"""The commands that train the built-in models, and the options of the scripts that run them."""

import argparse
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from conversations import Conversation
from corpus import read_folder, training_sample, write_folder

RECIPES = {
    "default": "--class-map invented=unknown --algo forest --param trees=32 --param features=10 "
               "--param sample=0.18 --param min-leaf=2 --unknown-cost 0.005",
    # One tree cannot draw borders as fine as the invented flows call for.
    "kernel": "--class-map invented= --at 2,4,8 --max-depth 14 --param min-leaf=10 "
              "--stage-accuracy 0.99",
}


@dataclass
class Workshop:
    flowbpf: Path
    public: dict[str, list[Conversation]]  # by source
    lab: list[Conversation]

    @staticmethod
    def parser(description: str | None) -> argparse.ArgumentParser:
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("--build", type=Path, required=True, help="flowbpf's build folder")
        parser.add_argument("--data", type=Path, required=True,
                            help="the folder that holds protocols/ and mobile/")
        parser.add_argument("--lab", type=Path, required=True, help="recordings of the lab")
        parser.add_argument("--seed", type=int, default=1)
        return parser

    @staticmethod
    def open(options: argparse.Namespace) -> "Workshop":
        lister = options.build / "tools/models/segments"
        return Workshop(options.build / "flowbpf",
                        {source: read_folder(lister, options.data / source)
                         for source in ("protocols", "mobile")},
                        read_folder(lister, options.lab))

    @property
    def real(self) -> list[Conversation]:
        return [flow for flows in self.public.values() for flow in flows]

    def run(self, *words: object) -> str:
        done = subprocess.run([self.flowbpf, *map(str, words)], capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr)
        return done.stdout

    def train(self, real: list[Conversation], lab: list[Conversation], seed: int,
              folder: Path) -> None:
        """Writes each recipe's model to FOLDER/NAME.json."""
        with tempfile.TemporaryDirectory() as scratch:
            captures = Path(scratch) / "sample"
            write_folder(captures, training_sample(real, lab, seed))
            for name, recipe in RECIPES.items():
                self.run("train", "--pcap", captures, "--label-by", "csv", "--keep-incomplete",
                         "--features", "portable,fine", "--seed", seed, *recipe.split(),
                         "-o", folder / f"{name}.json")
