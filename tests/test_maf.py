"""Reading MAF and aligned FASTA into the reference's coordinates."""

import gzip
import random
import tracemalloc

import pytest

from pasif_micro.errors import FormatError
from pasif_micro.formats import aligned_genomes, maf
from pasif_micro.formats.aligned_genomes import (
    ALPHABET,
    FRAMESHIFT,
    INSERTION,
    LETTER_BITS,
    AlignedGenomes,
)
from pasif_micro.formats.genome_names import RowNames
from pasif_micro.genes import Region

MAF = """\
##maf version=1
# a comment

a score=1
s ref.chr1 2 6 + 20 ACG--TAC
s cat.c1   0 7 + 50 AC-TTTAG
q cat.c1            99-99999
i cat.c1   N 0 C 0
e dog.d1   5 0 + 50 C
e eel.e1   5 9 + 50 M

a score=2
s cat.c1   9 4 - 50 GGNT
s ref.chr1 8 4 - 20 GGCT
e dog.d1   5 9 + 50 I
"""
EXPECTED = {
    "ref": "..ACGTACAGCC........",
    "cat": "..AC-TAGANCC........",
    "dog": "..------............",
    "eel": "..NNNNNN............",
}


def read(tmp_path, content, reference="ref", others=None):
    path = tmp_path / "alignment.dat"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return AlignedGenomes(path, reference, others)


def spelt(alignment, seqid="chr1"):
    cells = alignment.cells(Region(seqid, 0, alignment.lengths[seqid]))
    rows = ["".join(ALPHABET[cell & LETTER_BITS] for cell in row) for row in cells]
    return dict(zip(alignment.genomes, rows, strict=True))


def test_blocks_are_flipped_and_stitched(tmp_path):
    assert spelt(read(tmp_path, MAF)) == EXPECTED


def test_an_insertion_marks_the_bases_beside_it(tmp_path):
    text = "a\ns ref.chr1 0 6 + 6 AC---GT-AC\ns cat.c 0 10 + 10 ACTTTGTTAC\n"
    marks = read(tmp_path, text).cells(Region("chr1", -1, 7))[1] >> 3 << 3
    shift = INSERTION | FRAMESHIFT
    assert marks.tolist() == [0, 0, INSERTION, INSERTION, shift, shift, 0, 0]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\n\n"),
        lambda text: text.replace("\n\n", "\n").rstrip(),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace("ACG--TAC", "acg--tac").replace("GGNT", "ggrt"),
        lambda text: text.replace("##maf version=1\n", ""),
        lambda text: "track name=x\n" + text.replace("score=1", "odd attributes"),
        lambda text: text + "\ufeff" + text,
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_files_as_users_save_them(tmp_path, saved):
    assert spelt(read(tmp_path, saved(MAF))) == EXPECTED


@pytest.mark.parametrize(
    ("name", "known", "parts"),
    [
        ("hg38.chr1", [], ("hg38", "chr1")),
        ("hg38.KI270728.1", [], ("hg38", "KI270728.1")),
        ("homo_sapiens.1", [], ("homo_sapiens", "1")),
        ("Zp_3111.S1.NODE_1_cov_9.65", [], ("Zp_3111", "S1.NODE_1_cov_9.65")),
        ("GCA_028858775.2.CM054434.2", [], ("GCA_028858775.2", "CM054434.2")),
        ("GCA_028858775.2.chr1", ["GCA_028858775"], ("GCA_028858775.2", "chr1")),
        ("HG002.1.chr1", [], ("HG002.1", "chr1")),
        ("yeast.1.1", ["yeast"], ("yeast", "1.1")),
        ("D.mel.v6.2L", ["D", "D.mel.v6"], ("D.mel.v6", "2L")),
        ("mm10.chr1", ["mm1"], ("mm10", "chr1")),
        ("Z.ardabiliae.scaffold156", ["Z.tritici"], ("Z.ardabiliae", "scaffold156")),
        ("M.musculus.1", [], ("M.musculus", "1")),
        ("H.contortus.chr1", [], ("H.contortus", "chr1")),
        ("B.mito", [], ("B", "mito")),
        ("B.seq1.1", [], ("B", "seq1.1")),
        ("A.chrX", [], ("A", "chrX")),
        ("A.scaffold_1.1", [], ("A", "scaffold_1.1")),
        ("human", [], ("human", "human")),
    ],
)
def test_row_names(name, known, parts):
    assert RowNames(known).split(name) == parts


def test_a_hal_header_names_the_genomes(tmp_path):
    rows = "".join(f"s {name}.chr1 0 2 + 2 AC\n" for name in ("ref", "D.sim", "D.yak"))
    text = f"# hal (ref:0.1,(D.sim:0.1,D.yak:0.2)Anc1:0.1)Anc0;\na\n{rows}"
    assert read(tmp_path, text).genomes == ["ref", "D.sim", "D.yak"]


def blocks_of(*blocks):
    return "".join(
        "a\n" + "".join(f"s {name} {at} 1 + 9 A\n" for name in block.split())
        for at, block in enumerate(blocks)
    )


@pytest.mark.parametrize(
    ("text", "genomes"),
    [
        (blocks_of("ref.chr1 Dro.sim.2L Dro.yak.2L"), ["ref", "Dro.sim", "Dro.yak"]),
        (blocks_of("ref.chr1 Ath.Col0.1", "ref.chr1 Ath.Ler1.2"), ["ref", "Ath.Col0", "Ath.Ler1"]),
        (blocks_of("ref.chr1 cat.chr1 cat.v2.chr1"), ["ref", "cat", "cat.v2"]),
        (blocks_of("ref.chr1 ref.ST3111.chr1"), ["ref", "ref.ST3111"]),
        (blocks_of("HG2.mat.chr1 HG2.pat.chr1"), ["HG2.mat", "HG2.pat"]),
        (blocks_of("ref.chr1 D.sim.w1.X D.sim.w2.X"), ["ref", "D.sim.w1", "D.sim.w2"]),
        (">ref.chr1\nA\n>Dro.sim\nA\n>Dro.yak\nA\n", ["ref", "Dro.sim", "Dro.yak"]),
        (blocks_of("D.mel.chr1 D.sim", "D.mel.chr1 D.yak"), ["D.mel", "D.sim", "D.yak"]),
        (">Dro.sim.X\nA\n>Dro.yak.X\nA\n>ref.chr1\nA\n", ["ref", "Dro.sim", "Dro.yak"]),
    ],
)
def test_genomes_are_never_taken_for_one(tmp_path, text, genomes):
    with pytest.raises(FormatError, match=r"line \d+: .*--genomes"):
        read(tmp_path, text, genomes[0])
    alignment = read(tmp_path, text, genomes[0], genomes[1:])
    assert list(spelt(alignment)) == genomes
    assert all("A" in letters for letters in spelt(alignment).values())


@pytest.mark.parametrize(
    "sequences",
    [
        "chr1 KI270728.1 NW_003315947.1",
        "tig00000001.pilon tig00000002.pilon",
        "NODE_1_length_90_cov_9.65 NODE_2_length_80_cov_3.1",
        "S1.NODE_1_cov_9.65 S1.NODE_2_cov_9.65",
        "supercont1.1 supercont2.1 chrUn.004.12 2L",
    ],
)
def test_paralogues_on_dotted_sequences_are_one_genome(tmp_path, sequences):
    block = " ".join(["ref.chr1", *(f"cat.{name}" for name in sequences.split())])
    assert read(tmp_path, blocks_of(block)).genomes == ["ref", "cat"]


def test_a_listed_name_does_not_swallow_a_longer_one(tmp_path):
    text = blocks_of("ref.chr1 cat.chr1 cat.v2.chr1 dog.chr1")
    with pytest.raises(FormatError, match="one genome or two"):
        read(tmp_path, text, others=["cat"])
    assert read(tmp_path, text, others=["dog"]).genomes == ["ref", "dog"]
    assert read(tmp_path, "# hal (ref,cat,dog)\n" + text).genomes == ["ref", "cat", "dog"]


def test_abbreviated_species_stay_apart(tmp_path):
    text = blocks_of("Z.tritici.chr1 Z.ardabiliae.scaffold1 Z.pseudotritici.scaffold1")
    assert read(tmp_path, text, "Z.tritici").genomes[1:] == ["Z.ardabiliae", "Z.pseudotritici"]


def test_duplicate_rows_and_overlapping_blocks(tmp_path):
    text = """\
a
s ref.chr1 0 4 + 8 ACGT
s cat.a    0 4 + 9 TTTT
s ref.chr1 4 4 + 8 ACGA
s cat.b    0 4 + 9 ACGG
s cat.c    0 4 + 9 ACGC
a
s ref.chr1 2 4 + 8 GTAC
s cat.a    0 4 + 9 AAAA
s dog.a    0 4 + 9 CCCC
a
s dog.a    0 4 + 9 GGGG
"""
    assert spelt(read(tmp_path, text)) == {"ref": "ACGTAC..", "cat": "ACGGAA..", "dog": "..CCCC.."}


def test_aligned_fasta(tmp_path, monkeypatch):
    monkeypatch.setattr(maf, "_FASTA_BLOCK_LETTERS", 6)
    text = ">cat.x\nAC-\nTT..\n>ref.chr1 note\nACG-\r\ntac\n\n>ref.chr2\nGG\n>dog\nGN\n"
    alignment = read(tmp_path, text)
    assert spelt(alignment) == {"ref": "ACGTAC", "cat": "AC-T..", "dog": "......"}
    assert spelt(alignment, "chr2") == {"ref": "GG", "cat": "..", "dog": "GN"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("##maf version=1\n", "holds no alignment"),
        ("chr1\tsource\tgene\n", "line 1: expected MAF"),
        ("s ref.chr1 0 1 + 1 A\n", "line 1: expected MAF"),
        (MAF.replace("AC-TTTAG", "AC-TT"), "line 6: the rows of this block differ"),
        (MAF.replace("2 6 +", "2 5 +"), "line 5: the row should hold 5 bases"),
        (MAF.replace("2 6 +", "two 6 +"), "line 5: expected a name, start"),
        (MAF.replace("2 6 +", "2 6 ?"), "line 5: the strand must be"),
        (MAF.replace("2 6 +", "18 6 +"), "line 5: the row lies outside"),
        (MAF.replace("GGNT", "GGET"), "line 13: 'E' is not a DNA letter"),
        (MAF.replace("- 20", "- 21"), "line 14: 'chr1' has 21 bases here, and 20 before"),
        (MAF.replace("ref.", "hg38."), "no bases of 'ref'; its genomes are 'cat', 'dog'"),
        (">ref.chr1\nACGT\n>cat\nACG\n", "line 3: this record has 3 columns"),
        (">ref.chr1\nACGT\n>\nACGT\n", "line 3: expected a named record"),
        (gzip.compress(MAF.encode())[:-20], "cut short or damaged"),
        (MAF.encode("utf-16"), "UTF-16"),
        ("a\n" + "".join(f"s g{n}.c 0 1 + 1 A\n" for n in range(1001)), "limit of 1000 genomes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_faults_are_placed(tmp_path, content, message):
    with pytest.raises(FormatError, match=f"alignment.dat.*{message}"):
        read(tmp_path, content)


def test_a_choice_of_genomes(tmp_path):
    assert list(spelt(read(tmp_path, MAF, others=["eel", "cat"]))) == ["ref", "eel", "cat"]
    with pytest.raises(FormatError, match="lacks 'fox'"):
        read(tmp_path, MAF, others=["cat", "fox"])


@pytest.mark.parametrize("seed", range(20))
def test_random_blocks_against_a_plain_projection(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(aligned_genomes, "_PAGE", 16)
    draw = random.Random(seed)
    sequences = {name: draw.choices("ACGT", k=draw.randint(5, 70)) for name in ("a", "b.1", "c")}
    expected, lines = {}, []
    for _ in range(25):
        seqid = draw.choice(list(sequences))
        length = len(sequences[seqid])
        start, end = sorted(draw.sample(range(length + 1), 2))
        columns = list(range(start, end))
        for _ in range(draw.randint(0, 4)):
            columns.insert(draw.randint(0, len(columns)), None)
        texts = {"ref": ["-" if at is None else sequences[seqid][at] for at in columns]}
        for genome in draw.sample(["cat", "dog", "eel"], draw.randint(0, 3)):
            texts[genome] = draw.choices("ACGTN-", k=len(columns))
        minus = draw.random() < 0.5
        lines.append("a")
        for genome, letters in texts.items():
            for at, letter in zip(columns, letters, strict=True):
                expected.setdefault((genome, seqid, at), letter)
            text = "".join(letters)
            text = text[::-1].translate(str.maketrans("ACGT", "TGCA")) if minus else text
            first, size = length - end if minus else start, len(text.replace("-", ""))
            total = length if genome == "ref" else 999
            lines.append(f"s {genome}.{seqid} {first} {size} {'+-'[minus]} {total} {text}")
    alignment = read(tmp_path, "\n".join(lines))
    for seqid, length in alignment.lengths.items():
        assert spelt(alignment, seqid) == {
            genome: "".join(expected.get((genome, seqid, at), ".") for at in range(length))
            for genome in ("ref", "cat", "dog", "eel")
        }
    covered = {(r.seqid, at) for r in alignment.regions() for at in range(r.start, r.end)}
    assert covered >= {(seqid, at) for _, seqid, at in expected if at is not None}


@pytest.mark.parametrize("text", [MAF, ">ref.chr1\nAC-GT\nAC\n>cat.c\nA.TGT\nN-\n"], ids=["m", "f"])
def test_damaged_files_are_read_or_refused(tmp_path, text):
    draw, outcomes = random.Random(1), set()
    pieces = ["", " ", "\n", "-", ".", ">", "a", "s", "e", "0", "9" * 12, "é", "\x0c", "\xa0", "#"]
    for _ in range(500):
        damaged = text
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(damaged) + 1)
            damaged = damaged[:at] + draw.choice(pieces) + damaged[at + draw.choice([0, 1, 7]) :]
        try:
            alignment = read(tmp_path, damaged)
        except FormatError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert any(alignment.cells(region)[0].any() for region in alignment.regions())
    assert outcomes == {"read", "refused"}


def test_memory_does_not_follow_the_size_of_the_file(tmp_path):
    path, letters = tmp_path / "large.maf", "ACGT" * 5000
    with path.open("w") as out:
        for start in range(0, 500 * 10**7, 10**7):
            rows = (f"s {g}.chr1 {start} 20000 + {5 * 10**9} {letters}\n" for g in ("ref", "cat"))
            out.write("a\n" + "".join(rows))
    tracemalloc.start()
    alignment = AlignedGenomes(path, "ref")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 10
    last = alignment.cells(Region("chr1", 499 * 10**7 - 1, 499 * 10**7 + 4))
    assert last.tolist() == [[0, 1, 2, 3, 4]] * 2
