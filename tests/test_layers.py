import ast
from graphlib import TopologicalSorter
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "stream"

# A package imports only those on earlier lines. Single modules at the top are open to all.
LAYERS = [
    "text",
    "records",
    "model",
    "mix",
    "writers",
    "pipeline",
    "files kafka.client",
    "kafka",
    "kafka.monitoring",
    "kafka.service",
    "corpus",
    "papers",
    "training",
    "evaluation audiences",
    "adaptation",
    "dashboard library",
    "cli",
]
# Within `audiences`, records flow through these in turn.
STEPS = ["audiences.read", "audiences.tally", "audiences.estimate", "audiences.render"]


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            for each in node.names:
                inner = f"{node.module}.{each.name}"
                is_module = (SOURCE / inner.replace(".", "/")).with_suffix(".py").exists()
                yield inner if is_module else node.module
        elif isinstance(node, ast.Import):
            yield from (each.name for each in node.names)


IMPORTS = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts): set(imported_by(path))
    for path in SOURCE.glob("kakite/*/**/*.py")
}


def place(module, lines):
    """The line and the name of the innermost package in `lines` that holds the module."""
    holders = [
        (level, name)
        for level, names in enumerate(lines)
        for name in names.split()
        if f"{module}.".startswith(f"kakite.{name}.")
    ]
    return max(holders, key=lambda holder: len(holder[1]), default=None)


def test_every_package_has_a_layer():
    assert [module for module in IMPORTS if not place(module, LAYERS)] == []


def test_packages_import_only_inward():
    for lines in (LAYERS, STEPS):
        for module, others in IMPORTS.items():
            for other in others:
                own, imported = place(module, lines), place(other, lines)
                if own and imported and own != imported:
                    assert imported[0] < own[0], f"{module} imports {other}"


def test_imports_never_circle():
    assert set(IMPORTS) <= set(TopologicalSorter(IMPORTS).static_order())


def test_the_pipeline_knows_no_format():
    codecs = {
        other
        for module, others in IMPORTS.items()
        for other in others
        if module.startswith("kakite.pipeline.") and other.startswith("kakite.records.codecs")
    }
    assert codecs == {"kakite.records.codecs.codec"}


def test_only_the_adapter_reaches_below_the_public_interface_of_kafka_python():
    for module, others in IMPORTS.items():
        used = {other for other in others if other.partition(".")[0] == "kafka"}
        if not module.startswith("kakite.kafka.client."):
            allowed = {"kafka", "kafka.errors"} if module.startswith("kakite.kafka.") else set()
            assert used <= allowed, module
