"""The default matcher: kernel ridge regression over the stored questions."""

from askroute.matchers.kernel.matcher import KernelMatcher

__all__ = ["KernelMatcher"]
