"""What a notebook gave this server to open. It is empty in any other server."""

from rejectcore.notebook_server import Handover

FROM_NOTEBOOK: list[Handover] = []
