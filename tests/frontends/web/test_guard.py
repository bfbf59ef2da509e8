import pytest
from websockets.exceptions import InvalidStatus

from gomoku_zero.frontends.web import limits


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "[broken"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_only_this_site_may_call(client, headers, status):
    assert client.get("/api/info", headers=headers).status_code == status


def test_another_site_may_not_open_a_socket(client):
    with (
        pytest.raises(InvalidStatus, match="403"),
        client.socket("think", origin="http://x.example"),
    ):
        pass


def test_the_public_address_is_allowed(new_client):
    client = new_client(address="https://board.example")
    headers = {"Host": "board.example", "Origin": "https://board.example"}
    assert client.get("/api/info", headers=headers).json()["address"] == "https://board.example"


@pytest.mark.parametrize("body", [b" " * 101, [b" " * 60] * 2], ids=["whole", "in chunks"])
def test_a_large_body_is_refused(client, monkeypatch, body):
    monkeypatch.setattr(limits, "BODY_BYTES", 100)
    response = client.post("/api/move", content=body)
    assert response.status_code == 413 and "100 bytes" in response.json()["detail"]


def test_sockets_are_limited_and_the_page_still_loads(new_client, monkeypatch):
    monkeypatch.setattr(limits, "WEBSOCKETS", 1)
    client = new_client()
    with client.socket("think"):
        with pytest.raises(InvalidStatus, match="503"), client.socket("think"):
            pass
        assert client.get("/").is_success


def test_only_the_files_of_the_page_are_served_and_only_once(client):
    assert client.get("/static/%2e%2e/app.py").status_code == 404
    tag = client.get("/static/main.js").headers["ETag"]
    assert client.get("/static/main.js", headers={"If-None-Match": tag}).status_code == 304
    assert client.get("/static/api.js", headers={"If-None-Match": tag}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_may_load_nothing_from_elsewhere(client, path):
    assert client.get(path).headers["Content-Security-Policy"].startswith("default-src 'self';")
