"""The behaviour of each kind of node, in one module for each family. `kinds` is the registry.

A kind has an `enter_` kernel, called when a step reaches the node, and if it has children a `resume_` kernel,
called when a child returns. The docstring of the `enter_` kernel is the kind's contract. Halting a node only
clears `running` in it and its descendants, so a node must set up its state when entered while not running.

A kind that needs more than a NodeState, to hold a plan say, reserves *scratch memory* with `scratch_size` in
its traits or its IRNode. That is `memory.values[node.scratch_start : node.scratch_end]`, which starts at 0,
lasts from step to step and is saved with the agent. A save may be damaged, so check any index read from it.

To add a kind: write its kernels and contract in a module here, give it an entry in `kinds.NodeKind`, a case
in the interpreter's `_enter` and `_resume`, and a line in grammar.lark. Only syntax that `NodeTraits` cannot
describe needs code in compiler/steps.py.
"""
