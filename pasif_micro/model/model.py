"""A trained model: named, optional parts."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pasif_micro.dna import GeneticCode, genetic_code
from pasif_micro.errors import PasifError, UsageError, file_faults
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.model_file import read_parts, write_parts
from pasif_micro.formats.parts import Part, require_known
from pasif_micro.sensors.profile import NO_PROFILE, Profile
from pasif_micro.species import SPECIES

if TYPE_CHECKING:
    from pasif_micro.evidence.alignment import AlignmentSignals
    from pasif_micro.isoforms.ranker import Ranker
    from pasif_micro.isoforms.variants import VariantsModel
    from pasif_micro.sensors.scores import Sensors
    from pasif_micro.utrs.model import UtrModel

BUNDLED = Path(__file__).parent.with_name("models")
MADE_BY = {
    "net": "net-train",
    "profile": "model-adapt or net-train",
    "bssm": "bssm-train",
    "imm": "imm-train",
    "graph": "graph-fit",
    "objective": "perceptron-fit, on genes and decoys",
    "ranker": "perceptron-fit, on candidates",
    "utrs": "graph-fit",
    "evidence": "graph-fit",
    "evidence_ranker": "graph-fit",
    "svm": "svm-train",
}
SENSOR_PARTS = {"net": ("net",), "classic": ("bssm", "imm")}


class Model:
    """One object may serve any number of predictions, from several threads at once."""

    def __init__(self, parts: Mapping[str, Part], name: str = "the model") -> None:
        self.parts, self.name = dict(parts), name

    @classmethod
    def load(cls, *paths: FilePath) -> Model:
        """Read a model file, or join the parts of several."""
        return cls.pack(cls(read_parts(path), str(path)) for path in paths)

    @classmethod
    def bundled(cls, species: str) -> Model:
        if species not in SPECIES:
            raise UsageError(
                f"there is no model for {species!r}; choose one of {', '.join(SPECIES)}"
            )
        return cls(read_parts(BUNDLED / f"{species}.pasif"), f"the {species} model")

    @classmethod
    def choose(cls, species: str | None, path: FilePath | None) -> Model | None:
        return cls.load(path) if path else cls.bundled(species) if species else None

    @classmethod
    def pack(cls, models: Iterable[Model]) -> Model:
        """Join parts, refusing those that do not belong together."""
        parts: dict[str, Part] = {}
        names = []
        for model in models:
            names.append(model.name)
            require_known("parts", model.parts, [*MADE_BY, "variants"])
            for name, part in model.parts.items():
                first = parts.setdefault(name, part)
                if first is not part and first.digest() != part.digest():
                    raise PasifError(
                        f"{model.name} holds a second, different {name} part; give one"
                    )
        if len(_genetic_codes(parts)) > 1:
            raise PasifError("the parts were trained with different genetic codes")
        fitted_to = parts["graph"].settings.get("sensor_digests", {}) if "graph" in parts else {}
        for name, identity in fitted_to.items():
            if name in parts and parts[name].identity() != identity:
                raise PasifError(
                    f"the graph was fitted to another {name} part; run graph-fit again"
                )
        return cls(parts, " + ".join(names))

    @file_faults()
    def save(self, path: FilePath) -> None:
        write_parts(path, self.parts)

    def part(self, name: str) -> Part:
        if name not in self.parts:
            raise PasifError(
                f"{self.name} has no {name} part; make one with {MADE_BY[name]}"
                + ("" if name == "svm" else ", and add it with model-pack")
            )
        return self.parts[name]

    def build[Built](self, make: Callable[[], Built]) -> Built:
        """Turn parts into a working object. Sound files that hold nonsense fail here."""
        try:
            return make()
        except PasifError, ImportError, MemoryError:
            raise
        except Exception as error:
            raise PasifError(f"{self.name} is damaged ({error!r:.80}); train it again") from error

    def with_code(self, code: GeneticCode) -> Model:
        """The same weights, reading another genetic code."""
        if code is self.code:
            return self
        return self._with_settings(genetic_code=code.number)

    def with_intron_limits(self, shortest: int, longest: int) -> Model:
        return self._with_settings(min_intron=shortest, max_intron=longest)

    def _with_settings(self, **settings: int) -> Model:
        changed = {
            name: part.in_another_form(settings={**part.settings, **settings})
            for name, part in self.parts.items()
            if settings.keys() <= part.settings.keys()
        }
        return Model(self.parts | changed, self.name)

    def with_profile(self, profile: Profile) -> Model:
        return Model(self.parts | {"profile": profile.part()}, self.name)

    @cached_property
    def code(self) -> GeneticCode:
        return genetic_code(min(_genetic_codes(self.parts), default=1))

    @property
    def sensor_kind(self) -> str:
        """Those that the graph was fitted to, or else the network if there is one."""
        fitted_to = (
            self.parts["graph"].settings["sensor_digests"] if "graph" in self.parts else self.parts
        )
        return "net" if "net" in fitted_to else "classic"

    @property
    def is_general(self) -> bool:
        """Whether it was trained on many genomes, and has not been told which one it reads."""
        reads_profile = self.sensor_kind == "net" and "stem.constants" in self.part("net").arrays
        return reads_profile and "profile" not in self.parts

    @property
    def knows_junctions(self) -> bool:
        """Whether the sensors have learnt which splice sites RNA-seq shows."""
        return self.sensor_kind == "net" and "junctions" in self.part("net").settings

    @cached_property
    def profile(self) -> Profile:
        if "profile" not in self.parts:
            return NO_PROFILE
        return self.build(lambda: Profile.from_part(self.parts["profile"]))

    @cached_property
    def sensors(self) -> "Sensors":
        if self.sensor_kind == "net":
            from pasif_micro.sensors.net.sensor import NetSensors

            return self.build(lambda: NetSensors(self.part("net"), self.profile))
        from pasif_micro.sensors.classic.sensor import ClassicSensors

        return self.build(lambda: ClassicSensors(self.part("bssm"), self.part("imm")))

    @cached_property
    def search(self) -> "VariantsModel":
        from pasif_micro.isoforms.variants import VariantsModel

        graph, evidence = self.part("graph"), self.parts.get("evidence")
        return self.build(lambda: VariantsModel.from_part(graph, self.profile, evidence))

    @cached_property
    def utrs(self) -> "UtrModel | None":
        from pasif_micro.utrs.model import UtrModel

        if "utrs" not in self.parts:
            return None
        shortest, evidence = self.search.genes.min_intron, self.parts.get("evidence")
        return self.build(
            lambda: UtrModel.from_part(self.parts["utrs"], self.profile, shortest, evidence)
        )

    @cached_property
    def ranker(self) -> "Ranker | None":
        return self._ranker("ranker")

    @cached_property
    def evidence_ranker(self) -> "Ranker | None":
        return self._ranker("evidence_ranker")

    def _ranker(self, name: str) -> "Ranker | None":
        from pasif_micro.isoforms.ranker import Ranker

        if name not in self.parts:
            return None
        return self.build(lambda: Ranker.from_part(self.parts[name]))

    @cached_property
    def for_evidence(self) -> Model:
        """With the bundled weights for evidence, unless it has its own."""
        return Model(read_parts(BUNDLED / "evidence.pasif") | self.parts, self.name)

    def alignment_signals(
        self, alignment: FilePath | None, reference: str | None
    ) -> "AlignmentSignals | None":
        """An alignment, read for the genomes that the network was trained with."""
        genomes = self.part("net").settings.get("genomes") if self.sensor_kind == "net" else None
        if genomes and alignment is None and reference is None:
            raise UsageError(
                f"{self.name} was trained with an alignment; give --alignment and --reference"
            )
        if alignment and reference and not genomes:
            raise UsageError(f"{self.name} was trained without an alignment; leave out --alignment")
        return read_signals(alignment, reference, genomes)


def read_signals(
    alignment: FilePath | None, reference: str | None, genomes: list[str] | None = None
) -> "AlignmentSignals | None":
    if alignment is None and reference is None:
        return None
    if alignment is None or reference is None:
        raise UsageError("--alignment and --reference go together")
    from pasif_micro.evidence.alignment import AlignmentSignals

    return AlignmentSignals.read(alignment, reference, genomes)


def _genetic_codes(parts: Mapping[str, Part]) -> set[int]:
    return {p.settings["genetic_code"] for p in parts.values() if "genetic_code" in p.settings}


def bundled_ranking() -> Model:
    """Variant weights and a ranker fitted to all bundled species; new ones start from these."""
    return Model(read_parts(BUNDLED / "ranking.pasif"), "the bundled ranker")
