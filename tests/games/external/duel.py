"""A small external game, which misbehaves in the way that its argument names.

An entrant is a JSON file with a "skill", or a brain as `readable_brains` writes it. Each process adds its id
to pids.txt, and each request to requests.jsonl.
"""

import json
import os
import random
import subprocess
import sys
import time

FAULT = sys.argv[1] if sys.argv[1:] else ""
SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(60)"]


def note(file, text):
    with open(file, "a") as stream:  # noqa: PTH123
        stream.write(f"{text}\n")


def is_first_time():
    try:
        os.close(os.open("failed", os.O_CREAT | os.O_EXCL))
    except FileExistsError:
        return False
    return True


def read_entrant(file):
    """Its skill, and its firing counts if it has lines."""
    with open(file, "rb") as stream:  # noqa: PTH123
        data = stream.read()
    entrant = json.loads(data) if data.startswith(b"{") else {}
    if "lines" not in entrant:
        return entrant.get("skill", 0), None
    skill = -abs(entrant["parameters"].get("aim", 0.7) - 0.7) * 4 + ("Strike" in "".join(entrant["lines"]))
    return skill, [1 + index for index in range(len(entrant["lines"]))]


def play(request):
    dice = random.Random(None if FAULT == "random" else request["seed"])
    skills, fired = zip(*(read_entrant(team["file"]) for team in request["teams"]), strict=True)
    scores = [round(skill + dice.random(), 3) for skill in skills]
    answer = {"match": request["match"], "scores": scores, "ticks": 4}
    if FAULT != "plain":
        answer |= {"seconds": 2, "columns": {"luck": [dice.randrange(9) for _ in skills]}, "fired": fired}
    if FAULT == "fickle" and request["match"] == 4:
        answer["columns"] = {"kills": scores}
    if request.get("frames") and FAULT != "plain":
        answer["frames"] = [
            {
                "bots": [
                    {"team": team, "x": tick * score, "y": team, "line": 2}
                    for team, score in enumerate(scores)
                ]
            }
            for tick in range(4)
        ]
    return answer | request["settings"].get("answer", {})


def misbehave(request, count):
    if FAULT in ("crash", "hang") or (
        FAULT in ("crash-once", "hang-once") and count == 3 and is_first_time()
    ):
        print("\n".join(f"step {step}" for step in range(100)), flush=True)
        print("\x1b[31mout of cheese\x1b[0m", file=sys.stderr, flush=True)
        sys.exit(3) if FAULT.startswith("crash") else time.sleep(60)
    elif FAULT == "broken-seed" and os.path.exists(f"broken-{request['seed']}"):  # noqa: PTH110
        sys.exit(3)
    elif FAULT == "signal":
        os.kill(os.getpid(), 9)
    elif FAULT == "mute":
        os.close(1)
        time.sleep(60)
    elif FAULT == "noise":
        lines = (
            b'Engine 4.2\n\n[1, 2]\n7\n{"level": "info"}\n{"match": oops\nsent {"match": 0}\n\xff\xfe\x00\n'
        )
        sys.stdout.buffer.write(lines + b'{"a": ' * 5000 + b'"match"\n\xef\xbb\xbf')
        sys.stdout.flush()
        print(json.dumps({"match": request["match"], "scores": [0, 0]}), file=sys.stderr, flush=True)
    elif FAULT == "flood" and count == 1:
        for stream, unit in ((sys.stdout, "chatter\n"), (sys.stderr, "chatter\n"), (sys.stdout, "{unended")):
            for _ in range(64):
                stream.write(unit * 2**17)
        print()
    elif FAULT == "endless":
        for _ in range(10**5):
            sys.stdout.write("chatter\n" * 10_000)
            time.sleep(0.001)
    elif FAULT == "twice":
        print(json.dumps(play(request)))
    elif FAULT == "family" and count >= 20 and os.path.exists("stall"):  # noqa: PTH110
        note("stalled", "")
        time.sleep(60)


if __name__ == "__main__":
    note("pids.txt", os.getpid())
    note("supervisors.txt", os.getppid())
    if FAULT == "family":
        note("pids.txt", subprocess.Popen(SLEEPER).pid)
        note("pids.txt", subprocess.Popen(SLEEPER, start_new_session=sys.platform == "linux").pid)
    if FAULT == "deaf":
        time.sleep(60)
    for count, line in enumerate(sys.stdin, 1):
        note("requests.jsonl", line.strip())
        misbehave(request := json.loads(line), count)
        print(json.dumps(play(request)), end="\r\n" if FAULT == "noise" else "\n", flush=True)
    note("goodbyes.txt", os.getpid())
    if FAULT == "linger":
        time.sleep(60)
