"""Our bigWig files, as bx-python reads them."""

import numpy as np
import pytest
from bx.bbi.bigwig_file import BigWigFile
from support import fasta, run, seeded, write

from pasif_micro.formats.bigwig import Track, write_bigwig


@pytest.mark.parametrize(
    ("sequences", "length", "count"), [(3, 3_000_000, 5000), (34_000, 900, 2), (70_000, 900, 1)]
)
def test_every_value_is_found_again(tmp_path, sequences, length, count):
    random, tracks = seeded(0), {}
    for number in random.permutation(sequences):
        places = np.unique(random.integers(length, size=count))
        tracks[f"c{number}"] = Track(length, places, random.normal(size=len(places)).astype("f4"))
    write_bigwig(tmp_path / "track", tracks)
    with (tmp_path / "track").open("rb") as file:
        track = BigWigFile(file)
        for name in [*list(tracks)[:40], min(tracks), max(tracks)]:
            _, places, values = tracks[name]
            expected = list(zip(places, places + 1, values, strict=True))
            assert track.get(name.encode(), 0, length) == expected
            (zoomed_out,) = track.query(name, 0, length, 1)
            assert (zoomed_out["min"], zoomed_out["max"]) == (values.min(), values.max())
            assert zoomed_out["mean"] == pytest.approx(values.mean(), abs=1e-4)


def test_a_track_may_be_empty(tmp_path):
    genome = write(tmp_path / "g.fa", fasta({"a": "A" * 99, "none": ""}))
    assert run("site-score", genome, "--species", "fly", "--bigwig", tmp_path / "t.dat") == ""
    with (tmp_path / "t.dat").open("rb") as file:
        assert BigWigFile(file).get(b"a", 0, 99) == []
