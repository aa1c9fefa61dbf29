from pathlib import Path

from pasif_micro.interface.common import THREADS
from pasif_micro.interface.declaration import BED, MODEL, Input, Number, Output
from pasif_micro.interface.microtool import microtool
from pasif_micro.tools.msa_featurize import ALIGNED_GENOMES


@microtool(
    "svm-score",
    "Score every GT and AG of a multiple alignment",
    "svm-score alignment.maf --reference hg38 --model svm.pasif -o sites.bed",
    *ALIGNED_GENOMES,
    Input("model", "Trained SVMs", "From svm-train.", format=MODEL, required=True),
    Output("output", "Splice sites", format=BED),
    Number("min-probability", "Least probability to report", default=0.001, minimum=0, maximum=1),
    THREADS,
)
def tool(
    alignment: Path,
    reference: str,
    model: Path,
    output: Path,
    min_probability: float,
    threads: int,
) -> None:
    """Gives each GT and AG of the reference, on both strands, the probability that it begins or
    ends an intron. In the BED file the interval is those two bases, and column seven is the
    probability. The alignment must hold the genomes that the model was trained on.
    """
    from pasif_micro.formats.site_files import write_sites
    from pasif_micro.model.model import Model
    from pasif_micro.svm.sensor import SvmSensor

    loaded = Model.load(model)
    sensor = loaded.build(lambda: SvmSensor(loaded.part("svm")))
    aligned = sensor.read(alignment, reference)
    write_sites(sensor.score_sites(aligned, min_probability, threads), output)
