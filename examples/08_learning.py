"""Train a linear policy by REINFORCE, with NumPy alone, and compare it with a bot. Needs fieldcraft[rl]."""

import numpy as np

import fieldcraft as fc
from fieldcraft import envs

ORDERS = ["Move flagPoint", "Attack flagPoint", "Move myBase", "Defend flagCarrier", "Camp currentPoint"]
SETTINGS = {"team_size": 2}
ROUNDS, WORLDS, STEPS, DISCOUNT, RATE = 50, 64, 8, 0.9, 0.3

env = envs.ctf_env("rusher", settings=SETTINGS, terrain=False, orders=ORDERS, ticks_per_step=50, shaping=0.5)
batch, random = env.batch(WORLDS), np.random.default_rng(1)
weights = np.zeros((len(env.interface.features), len(ORDERS)))

observations = batch.reset(seed=0)
trace = np.zeros((WORLDS, *weights.shape))  # what each world's team did lately, to credit with a reward
for _ in range(ROUNDS):
    gradient = np.zeros_like(weights)
    for _ in range(STEPS):
        odds = np.exp(observations @ weights)
        actions = (np.log(odds) + random.gumbel(size=odds.shape)).argmax(axis=2)
        surprise = np.eye(len(ORDERS))[actions] - odds / odds.sum(axis=2, keepdims=True)
        trace = DISCOUNT * trace + observations.transpose(0, 2, 1) @ surprise
        observations, rewards, terminated, truncated = batch.step(actions)
        gradient += np.tensordot(rewards[:, 0] - rewards.mean(), trace, axes=1)
        trace[terminated | truncated] = 0
    weights += RATE * gradient / (np.linalg.norm(gradient, axis=1, keepdims=True) + 1e-9)

Learned = env.interface.bot(lambda observation: (observation @ weights).argmax(), name="Learned")
print(fc.compare(Learned, "rusher", settings=SETTINGS, pairs=30, workers=1))
