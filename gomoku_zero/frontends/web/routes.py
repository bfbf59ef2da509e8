"""The HTTP routes. A route's docstring is its entry in the OpenAPI document."""

import secrets
from collections.abc import Callable
from functools import partial
from typing import Literal, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from gomoku_zero import __version__
from gomoku_zero.arena.openings import built_in_openings
from gomoku_zero.frontends.web import jobs, limits, schemas
from gomoku_zero.frontends.web.pool import unless_left
from gomoku_zero.frontends.web.service import Service, TheService
from gomoku_zero.game.records import GameRecord, RecordError, format_games, parse_games
from gomoku_zero.game.rules import Rule
from gomoku_zero.search.stop import Stop

T = TypeVar("T")

_PROBLEMS = {
    400: "The body cannot be decoded.",
    403: "The Host or the Origin is not this server's.",
    413: "The body is too large.",
    422: "The request is wrong; `detail` says how.",
    503: "The server is busy; try again shortly.",
}
_TEXT = {"content": {"text/plain": {"schema": {"type": "string", "examples": ["h8 i9 g7"]}}}}

router = APIRouter(
    prefix="/api",
    responses={
        status: {"model": schemas.Problem, "description": text}
        for status, text in _PROBLEMS.items()
    },
)


async def _in_pool(service: Service, http: Request, job: Callable[[Stop], T]) -> T:
    async def departure() -> None:
        while (await http.receive())["type"] != "http.disconnect":
            pass

    return await unless_left(service.pool.run(job), departure())


@router.post("/move")
async def move(body: schemas.MoveRequest, http: Request, service: TheService) -> schemas.MoveAnswer:
    """Choose a move. The search stops if the client disconnects."""
    service.roster.check(body.player, body.model)
    job = partial(jobs.choose_move, service.roster, body, body.game())
    return await _in_pool(service, http, job)


@router.post("/position")
async def position(body: schemas.Position) -> schemas.BoardView:
    """Apply the rules: the stones, whose turn it is, the result and the forbidden points."""
    return schemas.BoardView.of(body.game())


@router.post("/pruning")
async def pruning(body: schemas.Position, http: Request, service: TheService) -> schemas.Pruning:
    """Count the nodes that alpha-beta searches with and without pruning."""
    return await _in_pool(service, http, partial(jobs.compare_pruning, service.roster, body.game()))


@router.post("/opening")
async def opening(body: schemas.Setting, http: Request, service: TheService) -> schemas.Position:
    """A few random stones that leave the game about even."""
    seed = secrets.randbits(32)
    openings = built_in_openings(body.size, body.rule, seed)
    return schemas.Position.of(await _in_pool(service, http, lambda _: next(openings)))


@router.post("/records/read", openapi_extra={"requestBody": {"required": True, **_TEXT}})
async def read_records(
    http: Request, service: TheService, rule: Rule | None = None
) -> list[schemas.Record]:
    """Read the bytes of an SGF file, a PSQ file or a list of moves. `rule` overrides the file's."""
    data = await http.body()
    records = await _in_pool(service, http, lambda _: parse_games(data, "the record", rule))
    if len(records) > limits.GAMES_PER_FILE:
        raise RecordError(f"the file holds over {limits.GAMES_PER_FILE} games; split it")
    return [
        schemas.Record(
            position=schemas.Position.of(record.game),
            black=record.black[:200],
            white=record.white[:200],
            result=record.result,
        )
        for record in records
    ]


@router.post("/records/write", response_class=Response, responses={200: _TEXT})
async def write_record(body: schemas.Record, format: Literal["sgf", "psq"] = "sgf") -> Response:
    """Write a game as the text of an SGF or PSQ file."""
    record = GameRecord(body.position.game(), body.black, body.white, body.result)
    return PlainTextResponse(format_games([record], format))


@router.post("/rooms")
async def open_room(body: schemas.RoomRequest, service: TheService) -> schemas.RoomAnswer:
    """Open a room for two people, who then play over the WebSocket /ws/rooms/{room}."""
    return schemas.RoomAnswer(room=service.rooms.open(body))


@router.get("/info")
async def info(service: TheService) -> schemas.Info:
    """The players and models on offer."""
    return schemas.Info(
        version=__version__,
        players=[*schemas.PLAYERS],
        models=service.roster.models,
        address=service.address,
    )
