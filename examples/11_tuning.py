"""Spoil a bot, let a search mend it, and see whether that holds on maps that the search never saw."""

import fieldcraft as fc

timid = fc.load_bot("timid=guard").with_parameters({"post": 25, "patience": 90})

result = fc.tune(timid, budget=400, generate=4, test_maps=["keep", "lanes"], pairs=20)

print(result)
for name, (before, after) in result.changes.items():
    print(f"{name}: {before:g} -> {after:g}")
# result.save("mended.bot") would write it as a bot file, comments and all.
