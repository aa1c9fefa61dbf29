import pytest
from support import DATA, run


@pytest.fixture(scope="session")
def classic_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("classic") / "model.pasif"
    genome, genes = DATA / "arabidopsis.fa.gz", DATA / "arabidopsis.gff3.gz"
    run("model-train", genome, genes, "--sensors", "classic", "-o", path)
    return path
