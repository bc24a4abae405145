"""No module imports itself by way of others, whether at its top, in a function or for types."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_circle_of_imports():
    graph = grimp.build_graph("rejectcore", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises on a circle, and names it
    assert order.index("rejectcore.core.rule") < order.index("rejectcore.cli.main")
