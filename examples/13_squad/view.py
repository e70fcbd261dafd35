"""Draws the game with pygame."""

from xml.etree import ElementTree

import numpy as np
import pygame
from game import DT, FIELD_OF_VIEW, HERE, PLAYER, RADIUS, SIGHT, Game, Point, Soldier

TILE = 24  # pixels on the screen
SIZE = 40 * TILE, 25 * TILE  # the level, and a line of help under it
RAYS, RAY_SAMPLES = 28, 48  # of a view cone
COLOURS = {"": "#e0605a", "suppressor": "#ffb347", "flanker": "#d58cff", "player": "#6fd6ff"}
BARK_TIME = 1.5  # seconds
BARKS = {
    "heard": "What was that?",
    "contact": "Contact!",
    "covering": "Covering fire!",
    "flanking": "Going round!",
    "lost": "Spread out!",
}
HELP = "WASD: move   Shift: sneak   Click: shoot   Right click: stone   E: door   Tab: inspect   R: restart"


def pixels(place: Point | tuple[float, ...]) -> pygame.Vector2:
    return pygame.Vector2(*place) * TILE


def draw_tiles() -> pygame.Surface:
    """The level's tile layers, as one picture."""
    level = ElementTree.parse(HERE / "depot.tmx").getroot()
    tileset = pygame.transform.scale_by(
        pygame.image.load(HERE / "tiles.png"), TILE / int(level.attrib["tilewidth"])
    )
    picture = pygame.Surface(SIZE)
    for layer in level.iter("data"):
        for index, tile in enumerate(map(int, (layer.text or "").split(","))):
            y, x = divmod(index, int(level.attrib["width"]))
            if tile:
                picture.blit(tileset, pixels((x, y)), ((tile - 1) * TILE, 0, TILE, TILE))
    return picture


class View:
    def __init__(self, screen: pygame.Surface) -> None:
        self.screen = screen
        self.tiles = draw_tiles()
        self.font = pygame.font.Font(None, 18)

    def draw(self, game: Game, inspected: Soldier | None = None) -> None:
        """Draw a frame, with the queries and the belief of the soldier `inspected`."""
        self.screen.blit(self.tiles)
        for soldier in game.soldiers:
            self.draw_cone(game, soldier)
        for door, is_closed in game.is_closed.items():
            corner, opposite = pixels(door.geometry.bounds[:2]), pixels(door.geometry.bounds[2:])
            pygame.draw.rect(self.screen, "#3fa796", (corner, opposite - corner), width=0 if is_closed else 1)
        if inspected:
            self.draw_mind(game, inspected)
        for bullet in game.bullets:
            tail = bullet.position - bullet.velocity * DT
            colour = COLOURS["player"] if bullet.shooter == PLAYER else "#fff2a8"
            pygame.draw.line(self.screen, colour, pixels(tail), pixels(bullet.position), 2)
        self.draw_body(game, PLAYER, COLOURS["player"])
        for soldier in game.soldiers:
            self.draw_soldier(game, soldier)
        ending = "You are dead. Press R." if game.soldiers else "The depot is yours. Press R."
        self.write(ending if game.is_over else HELP, (SIZE[0] / 2, SIZE[1] - TILE / 2), "white")

    def draw_cone(self, game: Game, soldier: Soldier) -> None:
        eye, heading = game.bodies.positions[soldier.row], pygame.Vector2(*game.bodies.headings[soldier.row])
        rays = np.array([heading.rotate(turn) for turn in np.linspace(-0.5, 0.5, RAYS) * FIELD_OF_VIEW])
        samples = eye + rays[:, None] * np.linspace(0, SIGHT, RAY_SAMPLES)[:, None]
        ends = samples[np.arange(RAYS), game.tactical.sees(eye, samples).sum(axis=1) - 1]
        cone = pygame.Surface(SIZE, pygame.SRCALPHA)
        alarm = game.eyes.awareness[soldier.row, 0]
        colour = pygame.Color(255, 255, 200, 22).lerp((255, 80, 60, 36), alarm)
        area = pygame.draw.polygon(cone, colour, [pixels(point) for point in (eye, *ends)])
        self.screen.blit(cone, area, area)

    def draw_mind(self, game: Game, soldier: Soldier) -> None:
        """The team's belief in blue, and a query's candidates: grey if rejected, else red to green."""
        spots = game.tactical.spots
        for spot, belief in zip(spots, soldier.brain.belief(spots), strict=True):
            if belief > 0:
                square = pygame.Rect(0, 0, 4 + 10 * belief, 4 + 10 * belief).move_to(center=pixels(spot))
                pygame.draw.rect(self.screen, "#3d6fe0", square)
        here = pixels(game.bodies.positions[soldier.row])
        candidates = soldier.brain.explain()[-1].candidates
        for rank, candidate in enumerate(passed := [each for each in candidates if not each.rejection]):
            colour = pygame.Color("#5dff7a").lerp("#d04030", rank / len(passed))
            pygame.draw.circle(self.screen, colour, pixels(candidate.position), 3)
        for candidate in candidates:
            if candidate.rejection:
                pygame.draw.circle(self.screen, "#70747c", pixels(candidate.position), 1)
            if candidate.is_answer:
                pygame.draw.circle(self.screen, "white", pixels(candidate.position), 8, width=2)
                pygame.draw.aaline(self.screen, "white", here, pixels(candidate.position))
        pygame.draw.circle(self.screen, "white", here, TILE * RADIUS + 4, width=1)

    def draw_soldier(self, game: Game, soldier: Soldier) -> None:
        role, here = soldier.role, pixels(game.bodies.positions[soldier.row])
        self.draw_body(game, soldier.row, COLOURS[role])
        self.write(role or soldier.state, here + pixels((0, 0.8)), COLOURS[role])
        if game.time < soldier.barked_at + BARK_TIME:
            self.write(BARKS[soldier.bark], here - pixels((0, 1.1)), "black", "white")

    def draw_body(self, game: Game, row: int, colour: str) -> None:
        here, heading = game.bodies.positions[row], game.bodies.headings[row]
        pygame.draw.aacircle(
            self.screen, "white" if game.was_hit[row] else colour, pixels(here), TILE * RADIUS
        )
        pygame.draw.line(self.screen, "white", pixels(here), pixels(here + 0.6 * heading), 3)
        health = np.clip(game.health[row], 0, 1)
        pygame.draw.rect(self.screen, "#7be07b", (pixels(here - (0.4, 0.6)), pixels((0.8 * health, 0.1))))

    def write(
        self, text: str, centre: pygame.Vector2 | tuple[float, float], colour: str, paper: str | None = None
    ) -> None:
        label = self.font.render(text, True, colour, paper)
        self.screen.blit(label, label.get_rect(center=centre).clamp(self.screen.get_rect()))
