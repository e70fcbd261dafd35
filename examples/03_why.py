"""Follow one bot through a match, and find the lines of its file that never fire."""

import fieldcraft as fc

sentry = fc.load_bot("sentry")

for decision in fc.explain(sentry, "rusher", index=0, map="lanes", seed=1):
    print(f"at {decision.game_seconds:.1f} s")
    for reason in decision.reasons:
        print("   ", reason)

result = fc.compare(sentry, "wanderer", pairs=5)
for line, count in zip(sentry.lines, result.fired[0], strict=True):
    if count == 0:
        print(f"never fired: line {line.number}, {line.code}")
