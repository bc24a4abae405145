"""Where the dashboard's script and the shipped data lie: inside a wheel, or in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").exists() else _PACKAGE.parent
DATA_FOLDER = APP_FOLDER / "data"
