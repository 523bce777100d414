import re
from graphlib import TopologicalSorter

# A package imports only those on earlier lines. Single modules at the top are open to all.
LAYERS = [
    "text",
    "model",
    "priors",
    "pipeline",
    "files kafka",
    "shares training",
    "dashboard",
    "cli",
]


def imports(root):
    for path in (root / "stream" / "kakite").glob("*/*.py"):
        found = re.findall(r"^\s*from kakite\.([\w.]+) import", path.read_text("utf-8"), re.M)
        yield f"{path.parent.name}.{path.stem}", found


def test_packages_import_only_inward(pytestconfig):
    depth = {name: level for level, names in enumerate(LAYERS) for name in names.split()}
    for module, others in imports(pytestconfig.rootpath):
        own = module.split(".")[0]
        for package in {other.split(".")[0] for other in others} - {own}:
            assert depth.get(package, -1) < depth[own], f"{module} imports {package}"


def test_imports_never_circle(pytestconfig):
    graph = dict(imports(pytestconfig.rootpath))
    assert set(graph) <= set(TopologicalSorter(graph).static_order())
