"""Choosing the server's port."""

import socket
import sys

import pytest

from condmean.book.pages import BookError
from condmean.book.server import create_server


def test_busy_port_is_an_error_if_requested_and_avoided_if_not(tmp_path, monkeypatch):
    with create_server(tmp_path, 0) as first_server:
        port = first_server.server_port
        with pytest.raises(BookError, match=f"port {port} is in use"):
            create_server(tmp_path, port)
        monkeypatch.setattr("condmean.book.server.DEFAULT_PORT", port)
        with create_server(tmp_path) as second_server:
            assert second_server.server_port != port


def test_port_out_of_range_is_rejected(tmp_path):
    with pytest.raises(BookError, match="between 0 and 65535, got 70000"):
        create_server(tmp_path, 70_000)


def test_address_reuse_is_off_on_windows_where_it_binds_a_busy_port(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    with create_server(tmp_path, 0) as server:
        assert not server.socket.getsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR)


@pytest.mark.parametrize(("error", "is_printed"), [(BrokenPipeError, False), (KeyError, True)])
def test_only_an_abandoned_request_fails_silently(tmp_path, capsys, error, is_printed):
    with create_server(tmp_path, 0) as server:
        try:
            raise error
        except error:
            server.handle_error(None, None)
    assert (error.__name__ in capsys.readouterr().err) == is_printed
