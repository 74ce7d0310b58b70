"""setup.cfg describes the package. This adds the files that `spacy rnng new-project` hands out."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithProject(build_py):
    def run(self) -> None:
        super().run()
        for pattern in Path("MANIFEST.in").read_text("utf-8").partition("\ninclude ")[2].split():
            for path in Path().glob(pattern):
                target = Path(self.build_lib, "spacy_rnng", "project", path)
                self.mkpath(str(target.parent))
                self.copy_file(str(path), str(target))


setup(cmdclass={"build_py": BuildWithProject})
