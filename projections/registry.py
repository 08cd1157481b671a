"""Every projection, for the commands that rebuild, audit or catch up all of them."""

from importlib import import_module
from pkgutil import iter_modules

from remit import projections
from remit.projections.projection import Projection


def every_projection() -> list[type[Projection]]:
    """A projection is registered by standing in this package, so that no audit can miss one."""
    modules = [import_module(found.name) for found in iter_modules(projections.__path__, f"{projections.__name__}.")]
    return [
        member
        for module in modules
        for member in vars(module).values()
        if isinstance(member, type) and issubclass(member, Projection) and member is not Projection
        if member.__module__ == module.__name__
    ]
