"""The README's example from a cold start. Run as a module, it prints each part's time as JSON."""

import json
import time
from itertools import pairwise


def main() -> None:
    times = {"": time.perf_counter()}
    import spacy

    nlp = spacy.blank("en")
    times["import spacy, spacy.blank"] = time.perf_counter()
    nlp.add_pipe("rnng_parser")
    doc = nlp("The hungry cat meows.")
    times["add_pipe and a first sentence"] = time.perf_counter()
    str(doc._.trees[0])
    times["the first doc._.trees"] = time.perf_counter()
    print(json.dumps({name: times[name] - times[before] for before, name in pairwise(times)}))


if __name__ == "__main__":
    main()
