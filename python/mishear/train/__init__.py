"""Fine-tunes a language model on COR's curriculum, with TRL and PEFT. `pip install "mishear[train]"` installs them."""

try:
    from ._recipe import train
except ModuleNotFoundError as missing:
    raise ModuleNotFoundError(f'training needs {missing.name}; install mishear with its "train" extra') from missing
from ._settings import Settings

__all__ = ["Settings", "train"]
