"""The members of a bundle in format 2, as docs/reference/formats.md describes them.

Every stored key is spelled out here, so renaming a field changes no file. The order of the keys
is part of the format too: a model's id is a checksum of these bytes.
"""

import io
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from kakite.model.attribute import USUAL_WRITER_CORRELATION, Attribute, Calibration
from kakite.model.degrees import DegreeFilter
from kakite.model.model import Model
from kakite.model.reference import USUAL_WORDING_VARIANCE, Reference
from kakite.text.families import Family
from kakite.text.features import Featurizer, Recipe
from kakite.text.vocabulary import Vocabulary

Json = dict[str, Any]
Arrays = dict[str, NDArray[Any]]
ArrayReader = Callable[[str], Any]


def write_members(model: Model) -> dict[str, bytes]:
    manifest = {
        # A model is named after its file, whose name need not be UTF-8.
        "name": model.name.encode(errors="replace").decode(),
        "recipe": _write_recipe(model.featurizer.recipe),
        "attributes": [_write_attribute(attribute) for attribute in model.attributes],
    }
    members = {
        "model.json": orjson.dumps(manifest, option=orjson.OPT_SERIALIZE_NUMPY),
        "terms.json": orjson.dumps(model.featurizer.vocabulary.terms),
    }
    arrays: Arrays = {"scale": model.featurizer.scale, "weights": model.weights}
    arrays |= _write_reference(model.reference)
    for attribute in model.attributes:
        arrays |= _write_samples(attribute)
    return members | _packed(arrays)


def from_format_1(members: Mapping[str, bytes]) -> dict[str, bytes]:
    """Add what format 1 lacks: the usual effect of wording, a known mix, and no context."""
    attributes = orjson.loads(members["model.json"])["attributes"]
    sizes = {stored["name"]: len(stored["classes"]) for stored in attributes}
    arrays: Arrays = {f"{name}/context": _no_context(size) for name, size in sizes.items()}
    arrays["reference/wording_variance"] = np.array([USUAL_WORDING_VARIANCE])
    arrays["reference/mix_covariance"] = np.zeros((sum(sizes.values()),) * 2)
    return {**members, **_packed(arrays)}


def _packed(arrays: Arrays) -> dict[str, bytes]:
    members = {}
    for name, array in arrays.items():
        buffer = io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[f"{name}.npy"] = buffer.getvalue()
    return members


def read_members(members: Mapping[str, bytes], checksum: str) -> Model:
    def array(name: str) -> Any:
        return np.load(io.BytesIO(members[f"{name}.npy"]), allow_pickle=False)

    manifest = orjson.loads(members["model.json"])
    vocabulary = Vocabulary(orjson.loads(members["terms.json"]))
    return Model(
        name=manifest["name"],
        featurizer=Featurizer(_read_recipe(manifest["recipe"]), vocabulary, array("scale")),
        weights=array("weights"),
        attributes=tuple(_read_attribute(stored, array) for stored in manifest["attributes"]),
        reference=_read_reference(array),
        checksum=checksum,
    )


def _write_recipe(recipe: Recipe) -> Json:
    families = [
        {"kind": family.kind, "shortest": family.shortest, "longest": family.longest}
        for family in recipe.families
    ]
    return {"families": families, "tf": recipe.tf, "unit_length": recipe.unit_length}


def _read_recipe(stored: Json) -> Recipe:
    families = tuple(
        Family(kind=family["kind"], shortest=family["shortest"], longest=family["longest"])
        for family in stored["families"]
    )
    return Recipe(families=families, tf=stored["tf"], unit_length=stored["unit_length"])


def _write_attribute(attribute: Attribute) -> Json:
    return {
        "name": attribute.name,
        "classes": attribute.classes,
        "prior": attribute.prior,
        "target": attribute.target,
        "decades": attribute.decades,
        "calibration": {
            "lengths": attribute.calibration.lengths,
            "slopes": attribute.calibration.slopes,
            "offsets": attribute.calibration.offsets,
        },
        "held_out_worth": attribute.held_out_effective_sizes,
        "degree_filter": _write_filter(attribute.degree_filter),
        "writer_correlation": attribute.writer_correlation,
    }


def _write_samples(attribute: Attribute) -> Arrays:
    return {
        f"{attribute.name}/held_out_p": attribute.held_out_p,
        f"{attribute.name}/held_out_labels": attribute.held_out_labels,
        f"{attribute.name}/context": (
            _no_context(len(attribute.classes)) if attribute.context is None else attribute.context
        ),
    }


def _read_attribute(stored: Json, array: ArrayReader) -> Attribute:
    return Attribute(
        name=stored["name"],
        classes=tuple(stored["classes"]),
        prior=tuple(map(float, stored["prior"])),
        target=float(stored["target"]),
        decades=tuple(map(int, stored["decades"])) if stored["decades"] else None,
        calibration=Calibration(
            lengths=np.array(stored["calibration"]["lengths"], float),
            slopes=np.array(stored["calibration"]["slopes"], float),
            offsets=np.array(stored["calibration"]["offsets"], float),
        ),
        held_out_p=array(f"{stored['name']}/held_out_p"),
        held_out_labels=array(f"{stored['name']}/held_out_labels"),
        held_out_effective_sizes=tuple(map(int, stored["held_out_worth"])),
        degree_filter=_read_filter(stored["degree_filter"]),
        context=array(f"{stored['name']}/context"),
        writer_correlation=float(stored.get("writer_correlation", USUAL_WRITER_CORRELATION)),
    )


def _no_context(classes: int) -> NDArray[np.int64]:
    return np.zeros((0, 2 + classes), np.int64)


def _write_filter(limits: DegreeFilter | None) -> Json | None:
    if not limits:
        return None
    return {"min_strength": limits.min_strength, "min_contrast": limits.min_contrast}


def _read_filter(stored: Json | None) -> DegreeFilter | None:
    if not stored:
        return None
    return DegreeFilter(
        min_strength=float(stored["min_strength"]), min_contrast=float(stored["min_contrast"])
    )


def _write_reference(reference: Reference) -> Arrays:
    return {
        "reference/edges": reference.edges,
        "reference/mix": reference.mix,
        "reference/mean_p": reference.mean_p,
        "reference/weight": reference.weight,
        "reference/whiten": reference.whiten,
        "reference/response": reference.response,
        "reference/common": reference.common,
        "reference/axes": reference.axes,
        "reference/mean_wording": reference.mean_wording,
        "reference/writers": reference.writers,
        "reference/wording_variance": reference.wording_variance,
        "reference/mix_covariance": reference.mix_covariance,
    }


def _read_reference(array: ArrayReader) -> Reference:
    return Reference(
        edges=array("reference/edges"),
        mix=array("reference/mix"),
        mean_p=array("reference/mean_p"),
        weight=array("reference/weight"),
        whiten=array("reference/whiten"),
        response=array("reference/response"),
        common=array("reference/common"),
        axes=array("reference/axes"),
        mean_wording=array("reference/mean_wording"),
        writers=array("reference/writers"),
        wording_variance=array("reference/wording_variance"),
        mix_covariance=array("reference/mix_covariance"),
    )
