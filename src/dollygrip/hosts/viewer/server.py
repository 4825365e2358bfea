"""A viser server that only pages of this machine can reach."""

import functools
import re
from typing import Any
from unittest import mock

from dollygrip.model.extras import import_extra

HOST = "127.0.0.1"
_OWN_PAGES = re.compile(r"http://(127\.0\.0\.1|localhost)(:\d+)?")


def local_server(port: int) -> Any:
    """Listens on that port, or the next free one."""
    viser = import_extra("viser", "viewer", "The viewer")
    from websockets.asyncio import server as sockets

    # viser has no option for this. Without it, any site open in the browser could connect and read the level.
    with mock.patch.object(sockets, "serve", functools.partial(sockets.serve, origins=[_OWN_PAGES])):
        server = viser.ViserServer(host=HOST, port=port, label="dollygrip", verbose=False)
    server.request_share_url = lambda *_, **__: None  # Hiding the button alone leaves the tunnel a message away.
    server.gui.configure_theme(control_width="large", show_logo=False, show_share_button=False)
    server.gui.main_panel.dock_right()
    return server
