"""Tools for understanding a bot: explanations of its decisions, diagrams and syntax highlighting."""
