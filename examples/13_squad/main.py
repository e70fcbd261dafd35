"""Play against four soldiers. Needs pygame-ce.

python main.py
python main.py --bot mine.bot --player raider
"""

import argparse
import math

import pygame
from game import DT, HERE, VOCABULARY, Controls, Game
from players import PLAYERS, Script
from view import SIZE, TILE, View

import fieldcraft as fc


def read_controls(events: list[pygame.Event]) -> Controls:
    keys = pygame.key.get_pressed()
    clicks = [event.button for event in events if event.type == pygame.MOUSEBUTTONDOWN]
    return Controls(
        move=(keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_s] - keys[pygame.K_w]),
        aim=tuple(pygame.Vector2(pygame.mouse.get_pos()) / TILE),
        sneak=keys[pygame.K_LSHIFT] or keys[pygame.K_RSHIFT],
        fire=pygame.mouse.get_pressed()[0] or pygame.BUTTON_LEFT in clicks,
        use_door=was_pressed(pygame.K_e, events),
        throw=pygame.BUTTON_RIGHT in clicks,
    )


def was_pressed(key: int, events: list[pygame.Event]) -> bool:
    return any(event.type == pygame.KEYDOWN and event.key == key for event in events)


def play(game: Game, view: View, script: Script | None, seconds: float) -> bool:
    """Run one game, from the keyboard unless there is a script. Returns whether to start another."""
    clock, tabs = pygame.Clock(), 0
    while game.time < seconds:
        events = pygame.event.get()
        if was_pressed(pygame.K_ESCAPE, events) or any(event.type == pygame.QUIT for event in events):
            break
        if was_pressed(pygame.K_r, events):
            return True
        if not game.is_over:
            game.step(next(script) if script else read_controls(events))
        elif seconds < math.inf:
            break
        tabs += was_pressed(pygame.K_TAB, events)
        choices = [None, *game.soldiers]
        view.draw(game, inspected=choices[tabs % len(choices)])
        pygame.display.flip()
        clock.tick(1 / DT)
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description="Play against four soldiers.")
    parser.add_argument("--bot", default=HERE / "squad.bot", help="the soldiers' brain; R reads it again")
    parser.add_argument("--player", choices=PLAYERS, help="watch a scripted player")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seconds", type=float, default=math.inf, help="quit after this much game time")
    options = parser.parse_args()

    pygame.display.init()
    pygame.font.init()
    pygame.display.set_caption("Squad")
    view = View(pygame.display.set_mode(SIZE))
    again = True
    while again:
        try:
            game = Game(options.seed, fc.load_bot(options.bot, vocabulary=VOCABULARY))
        except fc.InputError as error:
            parser.exit(2, f"{error}\n")
        again = play(game, view, PLAYERS[options.player](game) if options.player else None, options.seconds)
        options.seed += 1
    print(f"After {game.time:.0f} s:", ", ".join(f"{each.name} {each.state}" for each in game.soldiers))
    pygame.quit()


if __name__ == "__main__":
    main()
