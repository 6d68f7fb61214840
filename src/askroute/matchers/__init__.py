"""The parts that score stored answers. Each is imported only when chosen."""

from askroute.parts import Matcher


def matcher_type(name: str) -> type[Matcher]:
    """The class that `--matcher NAME` chooses: `kernel`, or a weighted sum of embeddings."""
    if name == "kernel":
        from askroute.matchers.kernel import KernelMatcher

        return KernelMatcher

    from askroute.matchers.weighted import WeightedMatcher, parse_weights

    parse_weights(name)
    return WeightedMatcher
