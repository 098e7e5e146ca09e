"""A seeded crowd that buys through the edge, and writes down all that it asks and is told."""

from .crowd import Crowd

__all__ = ["Crowd"]
