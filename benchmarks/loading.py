"""What the package adds to a process's start. Run as a file, it prints two times as JSON."""

import json
import sys
import time


def main() -> None:
    import spacy
    import torch  # noqa: F401

    assert "spacy_rnng" not in sys.modules
    started_at = time.perf_counter()
    # All that `spacy.blank` does for a plugin whose component is never created.
    import spacy_rnng.pipeline.factory  # noqa: F401

    unused = time.perf_counter() - started_at
    nlp = spacy.blank("en")
    started_at = time.perf_counter()
    nlp.add_pipe("rnng_parser")
    nlp("Birds sing.")
    used = time.perf_counter() - started_at
    print(json.dumps({"installed but unused": unused, "add_pipe and a first sentence": used}))


if __name__ == "__main__":
    main()
